package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// RewriteContribution replaces a kind's contribution file in the workspace dir, or makes it if c has no position. The file
// keeps its format and its comments, and is replaced whole or not at all. Since a person may have edited any of it,
// the earlier file is first copied under results/. The copy's slashed path is returned, or "" if there was no file.
func RewriteContribution(dir, kind string, c Contribution) (copied string, _ error) {
	if err := cmp.Or(checkKindName(kind), os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	name := cmp.Or(c.At.File, path.Join("evals", kind, "contribution.yaml"))
	before, err := root.ReadFile(name)
	if err == nil {
		copied, err = keepCopy(dir, kind, path.Ext(name), before)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return "", err
	}
	var text []byte
	if _, isJSON := cutEnding(name, []string{".json"}); isJSON {
		text, err = json.MarshalIndent(c.withoutDefaults(), "", "  ")
		text = append(text, '\n')
	} else if text, err = yamlOf(c.withoutDefaults()); err == nil {
		text = document.WithComments(text, before, map[string]string{"model_description": "description"})
	}
	if err != nil {
		return "", err
	}
	draft := path.Join(path.Dir(name), ".contribution.new")
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.WriteFile(draft, text, 0o666)); err != nil {
		return "", err
	}
	return copied, root.Rename(draft, name)
}

// keepCopy saves a kind's file under a name that holds the day and a hash of its text, so that no copy replaces another.
func keepCopy(dir, kind, ending string, text []byte) (string, error) {
	name := fmt.Sprintf("results/replaced/%s-%s-%.4x%s", kind, time.Now().UTC().Format("20060102"), sha256.Sum256(text), ending)
	file := filepath.Join(dir, filepath.FromSlash(name))
	if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, text, 0o666)); err != nil {
		return "", fmt.Errorf("%s is left as it was, since no copy of it could be kept: %w", kind, err)
	}
	return name, nil
}

// withoutDefaults returns a copy that leaves out the status and the loads that loading would fill in.
func (c *Contribution) withoutDefaults() Contribution {
	short := *c
	short.Tools = slices.Clone(c.Tools)
	if short.Status == Ready {
		short.Status = ""
	}
	for i, t := range short.Tools {
		if t.Load == LoadOpenPanel {
			short.Tools[i].Load = ""
		}
	}
	return short
}
