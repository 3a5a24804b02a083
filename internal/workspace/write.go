package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// checkKindName refuses a name that could not be a folder under evals/.
func checkKindName(name string) error {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || name[0] == '.' {
		return fmt.Errorf("%.100q cannot be a kind's name, which is also the name of its folder", name)
	}
	return nil
}

// WriteKind writes k under evals/ in the workspace dir. If the kind
// has any file already it writes nothing, and the error wraps fs.ErrExist.
func WriteKind(dir string, k *Kind) error {
	if err := checkKindName(k.Name); err != nil {
		return err
	}
	home := path.Join("evals", k.Name)
	if entries, _ := os.ReadDir(filepath.Join(dir, home)); len(entries) > 0 {
		return fmt.Errorf("%s: %w", filepath.Join(dir, home), fs.ErrExist)
	}
	contribution, err := yamlOf(k.Contribution.withoutDefaults())
	if err != nil {
		return err
	}
	files := map[string][]byte{home + "/contribution.yaml": contribution}
	if len(k.Asks) > 0 {
		if files[home+"/asks.yaml"], err = yamlOf(writtenAsks(k)); err != nil {
			return err
		}
	}
	if k.Profile != "" {
		files[home+"/profile.md"] = []byte(k.Profile + "\n")
	}
	return WriteFiles(dir, files)
}

// WritePlatform writes thinkyeval.yaml in dir. If there is a platform file already, the error wraps fs.ErrExist.
func WritePlatform(dir string, p *Platform) error {
	if Exists(dir) {
		return fmt.Errorf("%s: %w", filepath.Join(dir, "thinkyeval.yaml"), fs.ErrExist)
	}
	text, err := yamlOf(p)
	if err != nil {
		return err
	}
	return WriteFiles(dir, map[string][]byte{"thinkyeval.yaml": text})
}

// Exists reports whether dir has a platform file, under any of its names.
func Exists(dir string) bool { return platformFile(dir) != nil }

// NamedPlatform returns the platform that dir's platform file names, or "". It reads nothing else, and runs no command.
func NamedPlatform(dir string) (name PlatformName) {
	if f := platformFile(dir); f != nil && f.root != nil && f.root.Has("platform") {
		document.Decode(f.Decoder, f.root.Field("platform"), &name)
	}
	return name
}

func platformFile(dir string) *file {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	top, _ := list(root, ".") // what cannot be listed holds nothing that Load could read
	return top.open("thinkyeval")
}

// WriteFiles creates files by their slashed paths under dir. If
// any exists already it creates none, and the error wraps fs.ErrExist.
func WriteFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names := sortedKeys(files)
	for _, name := range names {
		if _, err := root.Lstat(name); err == nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, name), fs.ErrExist)
		}
	}
	for _, name := range names {
		if err := create(root, name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func create(root *os.Root, name string, content []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Close())
}

func yamlOf[T any](v T) ([]byte, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return document.ToYAML(text, document.Keys[Ask]()...)
}

// A writtenAsk is an Ask with picks and results in the forms that files use.
type writtenAsk struct {
	ID       string `json:"id,omitempty"`
	Text     string `json:"ask"`
	MustPick any    `json:"must_pick,omitempty"`
	*Ask
	Results map[string]any `json:"results,omitempty"`
}

type writtenAskFile struct {
	Results map[string]any `json:"results,omitempty"`
	Asks    []writtenAsk   `json:"asks"`
}

func writtenAsks(k *Kind) writtenAskFile {
	written := writtenAskFile{Results: k.Results.written()}
	for _, a := range k.Asks {
		written.Asks = append(written.Asks, writtenAsk{a.ID, a.Text, writtenPicks(a.MustPick), a, a.Results.written()})
	}
	return written
}

func writtenPicks(picks []Pick) any {
	var all []any
	for _, pick := range picks {
		all = append(all, pick.written())
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return all
}

func (r Results) written() map[string]any {
	written := map[string]any{}
	for tool, cases := range r {
		switch plain := len(cases) == 1 && cases[0].Args == nil; {
		case plain && cases[0].Error != "":
			written[tool] = map[string]string{errorKey: cases[0].Error}
		case plain && cases[0].Value != nil && !strings.Contains(string(cases[0].Value), `"$`):
			written[tool] = cases[0].Value
		case len(cases) > 0:
			written[tool] = map[string][]Result{casesKey: cases}
		}
	}
	return written
}
