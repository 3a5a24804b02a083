package workspace

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

func (l *loader) readPlatform(f *file) {
	p := &l.Platform
	if !decodeFile(f, p) {
		return
	}
	p.checkPlainKeys(f)
	for _, name := range sortedKeys(p.Models) {
		checkModel(f, f.root.Field("models").Member(name), p.Models[name])
	}
	for i, entry := range f.root.Field("review_list").Items {
		if effect, listed := p.ReviewList[entry.Key]; listed && effect != Read && effect != Propose {
			f.Expected(&f.root.Field("review_list").Items[i], "read or propose")
		}
	}
	for _, name := range sortedKeys(p.Kinds) {
		checkKindSource(f, f.root.Field("kinds").Member(name), p.Kinds[name])
	}
	if p.Server != nil {
		checkServer(f, f.root.Field("server"), p.Server)
	}
	n, a := f.root.Field("assistant"), &p.Assistant
	p.checkModelName(f, n, a.Model)
	settleNow(f, n, &a.Now)
	f.inline(l.root, n, "posture", &a.Posture, &a.PostureFile)
	a.completeCoreTools(f, n.Field("core_tools"))
	intents := map[string]bool{}
	for i, intent := range a.Intents {
		checkName(f, n.Field("intents").Item(i), "intent", intent.Name, intents)
	}
}

func (p *Platform) checkModelName(f *file, parent *document.Node, name string) {
	if _, declared := p.Models[name]; !declared && name != "" && name != Builtin {
		f.unknown(parent.Field("model"), "model", name, append(sortedKeys(p.Models), Builtin))
	}
}

// checkName checks that a thing has a name and that it is not among those seen, which it joins.
func checkName(f *file, n *document.Node, sort, name string, seen map[string]bool) {
	if name == "" {
		f.Errorf(n, "this %s has no name", sort)
	} else if seen[name] {
		f.Errorf(n, "duplicate %s %.100q", sort, name)
	}
	seen[name] = true
}

func (a *Assistant) completeCoreTools(f *file, list *document.Node) {
	seen, marked := map[string]bool{}, false
	for i := range a.CoreTools {
		t, n := &a.CoreTools[i], list.Item(i)
		checkName(f, n, "core tool", t.Name, seen)
		requireSchema(f, n, t.InputSchema)
		if t.Name == SearchTool {
			f.Errorf(n, "%s is always added after the core tools; leave it out", SearchTool)
		}
		if t.Returns != "" && t.Returns != ReturnsProfile {
			f.Expected(n.Field("returns"), ReturnsProfile)
		}
		t.InputSchema, marked = orEmptySchema(t.InputSchema), marked || t.Returns != ""
	}
	i := slices.IndexFunc(a.CoreTools, func(t CoreTool) bool { return strings.Contains(strings.ToLower(t.Name), ReturnsProfile) })
	if !marked && i >= 0 {
		a.CoreTools[i].Returns = ReturnsProfile
	}
}

// placeholder matches $NAME, ${NAME}, $(command), {{ name }} and %NAME%.
var placeholder = regexp.MustCompile(`\$[{(A-Za-z_]|\{\{|^%\w+%$`)

func checkModel(f *file, n *document.Node, m Model) {
	switch {
	case n.Key == Builtin:
		f.Errorf(n, "the name %s is taken by the built-in model", Builtin)
	case len(m.Command) > 0 && m.BaseURL != "":
		f.Errorf(n, "give a base_url or a command, not both")
	case len(m.Command) == 0 && m.Model == "" && !m.Deployed:
		f.Errorf(n, `%.100s needs "model": the name that its provider knows it by`, n.Key)
	}
	if placeholder.MatchString(m.Revision) {
		f.Errorf(n.Field("revision"), "no variable is filled in here, so the revision %.100q would never change; have your deployment write its value into this file", m.Revision)
	}
	checkAPI(f, n, m)
	if n.Has("limits") {
		refuseNegatives(f.Decoder, n.Field("limits"))
	}
	checkURL(f, n.Field("base_url"), m.BaseURL)
	checkVariables(f, n.Field("api_key_env"), m.APIKeyEnv)
	checkVariables(f, n.Field("env"), m.Env...)
	checkHeadersEnv(f, n, m.HeadersEnv)
}

func checkHeadersEnv(f *file, parent *document.Node, variables map[string]string) {
	for _, header := range sortedKeys(variables) {
		checkVariables(f, parent.Field("headers_env").Member(header), variables[header])
	}
}

// checkAPI checks the name of the API, and the settings that only some APIs have.
func checkAPI(f *file, n *document.Node, m Model) {
	api := cmp.Or(m.API, APIChat)
	type choices struct{ marks, found []string }
	allowed, known := map[string]choices{
		APIChat:      {[]string{MarkNone, MarkAnthropic, MarkBreakpoint}, []string{FoundInTools}},
		APIResponses: {[]string{MarkNone, MarkBreakpoint}, []string{FoundInTools, FoundInResult}},
		APIMessages:  {[]string{MarkNone, MarkAnthropic}, []string{FoundInTools, FoundInResult}},
	}[api]
	if !known {
		f.Expected(n.Field("api"), "chat, responses or messages")
		return
	}
	if m.CacheMark != "" && !slices.Contains(allowed.marks, m.CacheMark) {
		f.Expected(n.Field("cache_mark"), strings.Join(allowed.marks, " or ")+" with api: "+api)
	}
	if m.FoundTools != "" && !slices.Contains(allowed.found, m.FoundTools) {
		f.Expected(n.Field("found_tools"), strings.Join(allowed.found, " or ")+" with api: "+api)
	}
	if len(m.PastMessageFields) > 0 && api != APIChat {
		f.Errorf(n.Field("past_message_fields"), "past_message_fields needs api: chat")
	}
	if len(m.PastCallFields) > 0 && api == APIMessages {
		f.Errorf(n.Field("past_call_fields"), "past_call_fields needs api: chat or responses")
	}
}

// checkURL does not repeat the address, which may hold a key.
func checkURL(f *file, n *document.Node, address string) {
	u, err := url.Parse(address)
	if address != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		f.Errorf(n, "%s: expected an address that starts with http:// or https://", n.Key)
	}
}

// checkVariables does not repeat a bad name, which is often the key itself.
func checkVariables(f *file, n *document.Node, names ...string) {
	foreign := func(r rune) bool { return r != '_' && (r > 'z' || partsWords(r)) }
	if slices.ContainsFunc(names, func(name string) bool { return strings.ContainsFunc(name, foreign) }) {
		f.Errorf(n, "%s: expected the name of an environment variable, such as OPENAI_API_KEY, with no $ and not its value", n.Key)
	}
}

func checkKindSource(f *file, n *document.Node, s KindSource) {
	if err := checkKindName(n.Key); err != nil {
		f.Errorf(n, "%v", err)
	}
	if s.Server != nil {
		checkKindServer(f, n, s)
	} else if len(s.Hook) == 0 || s.Hook[0] == "" {
		f.Errorf(n, "%.100s needs a hook: a command, as in [node, dump.js]; or a server", n.Key)
	}
	if s.TimeoutSeconds < 0 {
		f.Expected(n.Field("timeout_seconds"), "a number that is not negative")
	}
	checkVariables(f, n.Field("env"), s.Env...)
}

func checkKindServer(f *file, source *document.Node, s KindSource) {
	n := source.Field("server")
	checkServer(f, n, s.Server)
	if len(s.Hook) > 0 {
		f.Errorf(source, "give a hook or a server, not both")
	} else if len(s.Env) > 0 {
		f.Errorf(source.Field("env"), "this env is for a hook; put the server's env under server")
	}
	for _, key := range []string{"posture_prompt", "core_tools", "search", "call_read_tools"} {
		if n.Has(key) {
			f.Errorf(n.Field(key), "%s has no meaning for a kind's server, which is only asked for its tools", key)
		}
	}
}

func checkServer(f *file, n *document.Node, s *Server) {
	if (s.URL == "") == (len(s.Command) == 0) {
		f.Errorf(n, "a server needs a url or a command, and not both")
	}
	checkURL(f, n.Field("url"), s.URL)
	checkVariables(f, n.Field("token_env"), s.TokenEnv)
	checkHeadersEnv(f, n, s.HeadersEnv)
	checkVariables(f, n.Field("env"), s.Env...)
}

// checkPlatformNames warns of entries for tools and kinds that are not here.
func (l *loader) checkPlatformNames(f *file) {
	if list := f.root.Field("review_list"); list != f.root {
		for i := range list.Items {
			l.known.warnOfTool(f, &list.Items[i], "review_list", list.Items[i].Key)
		}
	}
	if list := f.root.Field("secret_fields"); list != f.root {
		for i := range list.Items {
			if strings.ContainsAny(list.Items[i].Key, "*,") {
				f.Errorf(&list.Items[i], "secret_fields takes one kind's name as each key, so %.100q would guard nothing", list.Items[i].Key)
			}
			l.known.warnOfKind(f, &list.Items[i], "secret_fields", list.Items[i].Key)
		}
	}
}
