package words

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A Document is something to be found: a tool's name and what is said of it.
type Document struct {
	Name, Text string
}

// An Index finds Documents by name or by words. It is safe for concurrent use.
type Index struct {
	size     int
	byName   map[string][]int // in lower case
	postings postings
}

// The usual constants of BM25.
const (
	saturation = 1.2
	lengthNorm = 0.75
)

// NewIndex indexes the words of each Document's name and text.
func NewIndex(documents []Document) *Index {
	x := &Index{size: len(documents), byName: make(map[string][]int, len(documents))}
	texts := make([][]string, len(documents))
	total := 0
	for i, d := range documents {
		name := strings.ToLower(d.Name)
		x.byName[name] = append(x.byName[name], i)
		texts[i] = Terms(d.Name + " " + d.Text)
		total += len(texts[i])
	}
	n := float64(len(documents))
	x.postings = invert(texts, func(text, times, holders int) float64 {
		rarity := math.Log(1 + (n-float64(holders)+0.5)/(float64(holders)+0.5))
		length := float64(len(texts[text])) * n / float64(total)
		return rarity * float64(times) * (saturation + 1) / (float64(times) + saturation*(1-lengthNorm+lengthNorm*length))
	})
	return x
}

// Search returns the positions of at most limit Documents, among those that
// keep accepts (all, if it is nil). Those that the query names come first, in
// its order; then those that share a word with it, by BM25, ties by position.
func (x *Index) Search(query string, limit int, keep func(i int) bool) []int {
	scores := make([]int64, x.size)
	for term := range count(Terms(query)) {
		for _, p := range x.postings[term] {
			scores[p.text] += p.weight
		}
	}
	for order, i := range x.named(query) {
		scores[i] = max(scores[i], math.MaxInt64-int64(order))
	}
	var found []int
	for i, score := range scores {
		if score > 0 && (keep == nil || keep(i)) {
			found = append(found, i)
		}
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return found[:max(0, min(limit, len(found)))]
}

// named returns the Documents whose name is the query, or stands whole in it.
func (x *Index) named(query string) []int {
	query = strings.ToLower(strings.TrimSpace(query))
	if query == "" {
		return nil
	}
	found := slices.Clone(x.byName[query])
	for name := range strings.FieldsFuncSeq(query, func(r rune) bool { return !inWord(r) && !strings.ContainsRune("_-.&", r) }) {
		found = append(found, x.byName[strings.TrimRight(name, ".")]...)
	}
	return found
}

// postings list, for each term, the texts that hold it.
type postings map[string][]posting

// A posting's weight is a whole number of small units, so that a sum of
// weights is the same in any order and on any processor.
type posting struct {
	text   int
	weight int64
}

const unitsPerWeight = 1 << 12

// invert weighs each term of each text, given how many times it stands there and how many texts hold it.
func invert(texts [][]string, weigh func(text, times, holders int) float64) postings {
	all := postings{}
	for i, terms := range texts {
		for term, times := range count(terms) {
			all[term] = append(all[term], posting{i, int64(times)})
		}
	}
	for _, holders := range all {
		for i, p := range holders {
			holders[i].weight = int64(math.Ceil(unitsPerWeight * weigh(p.text, int(p.weight), len(holders))))
		}
	}
	return all
}
