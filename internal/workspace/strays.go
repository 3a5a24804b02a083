package workspace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// A stray is a file that seems meant to be read and is not, as with a misspelt name or the wrong
// folder. Skipping it would turn its checks off in silence, so it is refused. These patterns match paths.
var (
	strayPath = regexp.MustCompile(`(?i)` +
		`\.(ya?ml|json[lc5]?|ndjson|toml|csv|tsv|xls[xm]?|ods|numbers)(\.[^/]*)?$` + // it holds data
		`|^[^/]+/[^/]+/(asks[^/]*|contribution(\.[^/]*)?)$|^suites?/(release|nightly)(\.[^/]*)?$` + // it has the name of a file that we read
		`|^[^/]+/[^/]+/(asks[^/]*/|profile\.)|^suites?/baselines?/`) // it is where only such files belong
	// Notes for people may lie anywhere, except under the name of an asks file, or among asks files unless they are a README.
	notePath = regexp.MustCompile(`(?i)\.md$`)
	asksNote = regexp.MustCompile(`(?i)^[^/]+/[^/]+/asks[^/]*(/.*)?$`)
	// What editors, merges and file managers leave beside a file.
	leftoverPath = regexp.MustCompile(`(?i)(~|#|\.(bak|orig|swp)|:Zone\.Identifier|/Thumbs\.db|/desktop\.ini|/~\$[^/]*)$`)
)

func isLeftover(name string) bool { return leftoverPath.MatchString(name) }

// isSetAside reports whether a file or folder is marked as none of ours.
func isSetAside(name string) bool {
	return strings.HasPrefix(path.Base(name), "_") || path.Base(name) == "node_modules"
}

func isStray(name string) bool {
	isNote := notePath.MatchString(name) && (!asksNote.MatchString(name) || strings.EqualFold(path.Base(name), "README.md"))
	return strayPath.MatchString(name) && !isNote && !isLeftover(name) && !isSetAside(name)
}

// stray says of a stray which files are read in its place.
func stray(name, valid string) Problem {
	return problemIn(name, "is not read: "+valid+`. Rename or move it; to keep it there unread, start its name or its folder's with "_"`)
}

// refuseStrays looks for strays outside the kinds' folders. top is the workspace's own folder.
func (l *loader) refuseStrays(top folder) {
	const valid = "the suites are suites/release.yaml, suites/nightly.yaml and suites/baselines/NAME.yaml, and a kind is a folder under evals/"
	paths, problems := top.files(func(name string) bool {
		switch dir, _ := path.Split(name); {
		case dir == "":
			return !slices.Contains([]string{"suites", "suite", "evals"}, strings.ToLower(name))
		case dir == "evals/" && (l.Kind(path.Base(name)) != nil || l.Platform.HasHook(path.Base(name))): // each kind has looked through its own
			return true
		}
		return isSetAside(name)
	})
	l.problems = append(l.problems, problems...)
	for _, name := range slices.Concat(paths, l.misplacedSuites(top)) {
		if isStray(name) && !slices.Contains(l.used, name) {
			l.problems = append(l.problems, stray(name, valid))
		}
	}
	for _, name := range l.misplacedAsks(top) {
		l.problems = append(l.problems, stray(name, "a kind's asks are evals/KIND/asks*.yaml and evals/KIND/asks/*.yaml"))
	}
}

// misplacedAsks finds asks at the top of the workspace, and in a folder there that is called asks, or nearly evals, or
// as a kind is. The rest may be other programs', so a file must have "ask" in its path and hold asks.
func (l *loader) misplacedAsks(top folder) []string {
	paths, _ := top.files(func(name string) bool { // a folder that cannot be listed here need not be ours
		if isFolder, _ := top.isFolder(name); isSetAside(name) || !isFolder {
			return isSetAside(name)
		}
		first, _, _ := strings.Cut(name, "/")
		likely := document.OneSlipFrom(first, "evals") || strings.EqualFold(first, "asks") || l.Kind(first) != nil
		if !likely || strings.EqualFold(first, "evals") {
			return true
		}
		inner, _ := list(l.root, name)
		return len(inner.spellings("thinkyeval", dataEndings)) > 0 // a workspace of its own
	})
	return slices.DeleteFunc(paths, func(name string) bool {
		_, readable := cutEnding(name, askEndings)
		return !readable || !strings.Contains(strings.ToLower(name), "ask") || isLeftover("/"+name) || !holdsAsks(parseFile(l.root, name).root)
	})
}

func holdsAsks(root *document.Node) bool {
	return root != nil && slices.ContainsFunc(root.Field("asks").Items, func(item document.Node) bool { return item.Has("ask") })
}

// misplacedSuites finds suites that lie beside suites/. Other programs keep files of those names there, so these must have a suite's keys.
func (l *loader) misplacedSuites(top folder) []string {
	paths := slices.Concat(top.spellings("release", dataEndings), top.spellings("nightly", dataEndings), top.spellings("baseline", dataEndings))
	for _, dir := range top.names {
		if !strings.EqualFold(dir, "baselines") && !document.OneSlipFrom(dir, "baselines") {
			continue
		}
		if baselines, err := list(l.root, dir); err == nil {
			for _, name := range baselines.names {
				paths = append(paths, path.Join(baselines.path, name))
			}
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool {
		if _, data := cutEnding(name, dataEndings); !data {
			return true
		}
		root := parseFile(l.root, name).root
		return root == nil || !slices.ContainsFunc([]string{"sets", "scenes", "require_baseline", "margins", "min_samples", "max_samples", "min_pass_rate"}, root.Has)
	})
}
