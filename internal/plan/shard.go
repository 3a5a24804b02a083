package plan

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of several machines' share of a plan. The zero Shard is the whole.
type Shard struct {
	Index, Count int // Index is from 1 to Count
}

// ParseShard reads I/N. The empty text is the whole.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("--shard %s: want I/N with I from 1 to N, such as 2/4", text)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Has reports whether the n-th piece of work, counted from 0, falls to this
// Shard. A piece is a whole baseline, or an ask with all its scenes and confirmations.
func (s Shard) Has(n int) bool { return s.Count == 0 || n%s.Count == s.Index-1 }
