// Package gitref copies a folder out of a git commit. It reads git's objects as they are
// stored, so no hook, filter or attribute of the commit has any effect.
package gitref

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// Resolve returns the commit that ref names in the repository that holds dir. It refuses a name that a tag and a branch share.
func Resolve(ctx context.Context, dir, ref string) (string, error) {
	out, err := output(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 || bytes.HasPrefix(out, []byte("^")) { // ^REF excludes a commit
		return "", errors.New("git has no such commit; a shallow clone may have to fetch it first")
	}
	if err != nil {
		return "", err
	}
	if found := fullNames(ctx, dir, ref); len(found) > 1 {
		return "", fmt.Errorf("it could be %s; give the one that you mean in full", strings.Join(found, " or "))
	}
	return strings.TrimSpace(string(out)), nil
}

// fullNames lists the tags and branches that a ref such as main~1 could start from.
func fullNames(ctx context.Context, dir, ref string) []string {
	name, _, _ := strings.Cut(strings.ReplaceAll(ref, "^", "~"), "~")
	out, _ := output(ctx, dir, "for-each-ref", "--format=%(refname)", "refs/tags/"+name, "refs/heads/"+name, "refs/remotes/"+name)
	return slices.DeleteFunc(strings.Fields(string(out)), func(full string) bool { return strings.SplitN(full, "/", 3)[2] != name })
}

func git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
}

// output runs git. If git says why it failed, the error is the first line of that.
func output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	out, err := git(ctx, dir, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		line, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = fmt.Errorf("git: %s", bytes.TrimPrefix(line, []byte("fatal: ")))
	}
	return out, err
}

// The modes of a tree's entries that are not plain files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

type entry struct{ mode, object, path string }

// Copy writes the files that dir had in a commit into the empty folder to. A submodule becomes an empty folder.
// A file of more than maxBytes keeps its size but not its content, so that a reader with that limit still refuses it.
func Copy(ctx context.Context, dir, commit, to string, maxBytes int64) error {
	listing, err := output(ctx, dir, "ls-tree", "-r", "-z", commit) // only what lies under dir, by its path from there
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	var files []entry
	var objects strings.Builder
	for line := range strings.FieldsFuncSeq(string(listing), func(r rune) bool { return r == 0 }) {
		head, name, _ := strings.Cut(line, "\t") // MODE TYPE OBJECT, a tab and the path
		mode, _, _ := strings.Cut(head, " ")
		e, folder := entry{mode, head[strings.LastIndex(head, " ")+1:], name}, name
		if mode != submoduleMode {
			files, folder = append(files, e), path.Dir(name)
			objects.WriteString(e.object + "\n")
		}
		if err := root.MkdirAll(folder, 0o700); err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := git(ctx, dir, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(objects.String())
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	contents := bufio.NewReader(stdout)
	for _, e := range files {
		if err = e.write(root, contents, maxBytes); err != nil {
			err = fmt.Errorf("reading %s from git: %w", e.path, err)
			stop()
			break
		}
	}
	return cmp.Or(err, cmd.Wait())
}

// write takes the next object that `git cat-file --batch` has printed: a line that ends in its size, its content and a line end.
func (e entry) write(root *os.Root, contents *bufio.Reader, maxBytes int64) error {
	var size int64
	if _, err := fmt.Fscanf(contents, e.object+" blob %d\n", &size); err != nil {
		return fmt.Errorf("its object is missing: %w", err)
	}
	content := make([]byte, min(size, maxBytes))
	if _, err := io.ReadFull(contents, content); err != nil {
		return err
	}
	if _, err := contents.Discard(int(size) - len(content) + 1); err != nil {
		return err
	}
	if e.mode == linkMode {
		return root.Symlink(string(content), e.path)
	}
	f, err := root.Create(e.path)
	if err != nil {
		return err
	}
	if size > maxBytes {
		err = f.Truncate(size)
	} else {
		_, err = f.Write(content)
	}
	return errors.Join(err, f.Close())
}
