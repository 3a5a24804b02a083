package mcpimport

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

type patterns struct{ kind, notInKind, foreign *regexp.Regexp }

var pattern = sync.OnceValue(func() patterns {
	return patterns{
		kind:      regexp.MustCompile(`^[A-Za-z0-9]([\w.-]{0,62}\w)?$`),
		notInKind: regexp.MustCompile(`[^\w.-]+`),
		foreign:   regexp.MustCompile(`[^a-z0-9]+`),
	}
})

// checkKindName keeps a server from choosing where files go. Taken holds the names so far, by their lower case.
func checkKindName(name string, taken map[string]string) error {
	if !pattern().kind.MatchString(name) {
		return fmt.Errorf("%.100q cannot be a kind's name, which is also a folder's: use up to 64 letters, digits, _, - and inner dots", name)
	}
	if other := taken[strings.ToLower(name)]; other == name {
		return fmt.Errorf("two servers would both be the kind %q; leave one out with --server", name)
	} else if other != "" {
		return fmt.Errorf("the kinds %q and %q differ only in case, which many file systems ignore", other, name)
	}
	taken[strings.ToLower(name)] = name
	return nil
}

// kindNameOf makes a kind's name of a server's, which may hold spaces and slashes.
func kindNameOf(server string) string {
	return cmp.Or(strings.Trim(pattern().notInKind.ReplaceAllString(server, "-"), "-._"), server)
}
