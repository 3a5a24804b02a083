package main

import (
	"errors"
	"os"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testledger"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

// ledgerAsks is how many asks a kind has in the rows on the ledger. It is small because
// a first gate plays each ask beside every other kind, and so that the ledger is most of the work.
const ledgerAsks = 4

// smallWorkspace writes a workspace with the site's kinds and ledgerAsks asks for each.
func (s *site) smallWorkspace() (string, error) {
	return s.write(withAsks(testspace.New(len(s.space.Kinds), s.mock.baseURL()), ledgerAsks))
}

// passGate returns a small workspace whose ledger holds one passed gate.
func (s *site) passGate() (string, error) {
	dir, err := s.smallWorkspace()
	if err == nil {
		_, err = s.measure(s.thinkyeval(dir, anyCount, "gate", "--concurrency", concurrency(false)))
	}
	return dir, err
}

// withYear returns a copy of a workspace whose ledger also holds a year of nights and gates.
func (s *site) withYear(workspace func() (string, error)) (string, error) {
	from, err := workspace()
	if err != nil {
		return "", err
	}
	dir, err := s.copy(from)
	if err != nil {
		return "", err
	}
	var kinds []string
	for _, k := range s.space.Kinds {
		kinds = append(kinds, k.Name)
	}
	ledger, err := versions.Open(versions.Path(dir))
	if err != nil {
		return "", err
	}
	_, err = ledger.Import(testledger.Year(kinds).Events())
	return dir, errors.Join(err, ledger.Close())
}

// copy copies a folder into a new one.
func (s *site) copy(from string) (string, error) {
	dir, err := s.folder("copy")
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, os.DirFS(from))
}

// offlineIn measures a command that must send no request, in a workspace that is made on first use.
func (s *site) offlineIn(workspace func() (string, error), args ...string) (sample, error) {
	dir, err := workspace()
	if err != nil {
		return sample{}, err
	}
	return s.measure(s.thinkyeval(dir, 0, args...))
}
