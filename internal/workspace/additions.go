package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/match"
	"github.com/thinkyeval/thinkyeval/internal/words"
)

// Additions gathers new asks for a workspace's kinds, and writes them to new files. It takes
// no ask that would not load, and none that repeats one which the workspace or it already has.
type Additions struct {
	// KeepRewordings takes an ask that says what another does in other words.
	KeepRewordings bool

	ws     *Workspace
	known  *known
	source string
	taken  map[string]*Ask    // by id, by Conversation and by gist
	texts  map[*Kind][][]byte // each new ask, as an item of a YAML list
}

// NewAdditions starts with none. The source, such as "traces", goes into the ids of the asks and the names of their files.
func (w *Workspace) NewAdditions(source string) *Additions {
	d := &Additions{ws: w, known: w.index(), source: source, taken: map[string]*Ask{}, texts: map[*Kind][][]byte{}}
	for _, k := range w.Kinds {
		for _, a := range k.Asks {
			d.take(a, a.ID, a.Conversation(), a.gist())
		}
	}
	return d
}

func (d *Additions) take(a *Ask, keys ...string) {
	for _, key := range keys {
		d.taken[key] = a
	}
}

// A Repeat is the error for an ask that says much the same as another.
type Repeat struct {
	Of *Ask // its At is empty if it is one of the Additions
}

func (r *Repeat) Error() string { return "it repeats " + r.Of.ID }

// Add gives an ask its id and adds it to a kind. The error is a *Repeat, or says why the ask would not load.
func (d *Additions) Add(k *Kind, a *Ask) error {
	if a.ID = d.source + "-" + AskID(a.Text); len(a.History) > 0 {
		a.ID += "-" + Digest(Ask{History: a.History})[:8]
	}
	keys := []string{a.ID, a.Conversation()}
	if !d.KeepRewordings {
		keys = append(keys, a.gist())
	}
	for _, key := range keys {
		if earlier := d.taken[key]; earlier != nil {
			return &Repeat{earlier}
		}
	}
	text, err := yamlOf(writtenAsks(&Kind{Asks: []*Ask{a}}).Asks)
	if err != nil {
		return err
	}
	f := newFile("")
	if f.root, err = document.Parse("", text); err != nil {
		return err
	}
	if d.known.decodeAskFile(f, k); len(f.Problems) > 0 {
		return f.Problems[0]
	}
	d.take(a, keys...)
	d.texts[k] = append(d.texts[k], text)
	return nil
}

// Conversation is the same for two asks in which the user says the same, apart from what $like ignores.
func (a *Ask) Conversation() string {
	return a.userSays(func(text string) []string { return []string{match.Gist(text)} })
}

// gist is the same for two asks that expect the same tools, and whose meaningful words differ only in order, form and numbers.
func (a *Ask) gist() string {
	return a.ExpectedTools() + a.userSays(func(text string) []string {
		terms := slices.DeleteFunc(words.Terms(text), func(term string) bool { return strings.ContainsFunc(term, unicode.IsDigit) })
		slices.Sort(terms)
		return slices.Compact(terms)
	})
}

// userSays joins the user's messages, each reduced to some words. One that has no such word stands whole.
func (a *Ask) userSays(reduce func(string) []string) string {
	var all strings.Builder
	for _, exchange := range append(slices.Clip(a.History), Exchange{User: a.Text}) {
		kept := reduce(exchange.User)
		if len(kept) == 0 {
			kept = []string{exchange.User}
		}
		all.WriteString("\n" + strings.Join(kept, " "))
	}
	return all.String()
}

// ExpectedTools is the same for two asks that want and forbid the same tools.
func (a *Ask) ExpectedTools() string {
	return fmt.Sprint(slices.Sorted(slices.Values(a.WantedTools())), slices.Sorted(slices.Values(a.MustNotPick)), a.NoTools)
}

// A NewFile is a file of asks that Additions wrote.
type NewFile struct {
	Kind string `json:"kind"`
	Path string `json:"path"` // in the workspace
	Asks int    `json:"asks"`
}

// fullFile is the size in bytes past which asks go on in another file. No YAML file of this size can pass the limits of loading.
const fullFile = 512 << 10

// Write saves each kind's new asks as evals/KIND/asks-SOURCE.yaml, under a comment. If that name
// is taken it adds a number, so nothing is overwritten. With an error it returns the files so far.
func (d *Additions) Write(comment string) ([]NewFile, error) {
	written := []NewFile{}
	header := "# " + strings.ReplaceAll(comment, "\n", "\n# ") + "\n"
	for _, k := range d.ws.Kinds {
		for rest, number := d.texts[k], 1; len(rest) > 0; number++ {
			file, text := NewFile{Kind: k.Name, Path: d.path(k, number)}, []byte(header)
			for file.Asks < len(rest) && (file.Asks == 0 || len(text)+len(rest[file.Asks]) <= fullFile) {
				text, file.Asks = append(text, rest[file.Asks]...), file.Asks+1
			}
			if err := WriteFiles(d.ws.Dir, map[string][]byte{file.Path: text}); err == nil {
				written, rest = append(written, file), rest[file.Asks:]
			} else if !errors.Is(err, fs.ErrExist) {
				return written, err
			}
		}
	}
	return written, nil
}

func (d *Additions) path(k *Kind, number int) string {
	name := "asks-" + d.source
	if number > 1 {
		name += fmt.Sprint("-", number)
	}
	return path.Join("evals", k.Name, name+".yaml")
}

// RequireReadable returns an error if the kind is Broken. New asks could not be checked against it.
func (k *Kind) RequireReadable() error {
	if !k.Broken() {
		return nil
	}
	why := k.HookFailure
	if len(k.Unreadable) > 0 {
		why = k.Unreadable[0].Error()
	}
	return fmt.Errorf("the kind %s cannot be read, so no ask was added: %s", k.Name, why)
}
