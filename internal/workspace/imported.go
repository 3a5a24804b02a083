package workspace

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// An Import names the file in the workspace from which a kind's tools were imported, and what it held then.
type Import struct {
	At     Position `json:"-"`
	File   string   `json:"file"` // slashed, from the workspace's folder
	Digest string   `json:"digest"`
}

// ImportOf describes a file that holds data. It returns nil if the file is not inside the workspace dir, since only those are read again.
func ImportOf(dir, file string, data []byte) *Import {
	dir, errDir := filepath.Abs(dir)
	file, errFile := filepath.Abs(file)
	relative, err := filepath.Rel(dir, file)
	if errDir != nil || errFile != nil || err != nil || !filepath.IsLocal(relative) {
		return nil
	}
	return &Import{File: filepath.ToSlash(relative), Digest: listingDigest(data)}
}

// listingDigest leaves out white space, which a formatter or a checkout on Windows may change.
func listingDigest(data []byte) string { return Digest(string(bytes.Join(bytes.Fields(data), nil))) }

// refuseStaleImport stops a kind whose tools' own file has changed or moved since the import, because its earlier
// texts would be tested in place of today's.
func (l *loader) refuseStaleImport(p *pack) {
	from := p.Contribution.ImportedFrom
	if from == nil || l.inert || l.Platform.Kinds[p.Name].Server != nil {
		return
	}
	data, err := readFile(l.root, from.File)
	if err == nil && listingDigest(data) == from.Digest {
		return
	}
	message := fmt.Sprintf("%s has changed since it was imported, so its edits would go untested; run `thinkyeval import tools --kind %s %[1]s --update`, "+
		"or remove imported_from to test the tools as they are here", from.File, p.Name)
	if os.IsNotExist(err) {
		message = from.File + " is gone, so its edits would go untested; give its new path in imported_from, or remove that to test the tools as they are here"
	} else if err != nil {
		message = fmt.Sprintf("imported_from: %v", err)
	}
	p.Unreadable = append(p.Unreadable, Problem{Position: from.At, Message: message})
}
