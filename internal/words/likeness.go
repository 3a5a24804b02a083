package words

import "math"

// A Likeness says how alike each two of a list of texts are. It is safe for concurrent use.
type Likeness struct {
	vectors [][]component
	lengths []float64
}

// A component is one term of a text: its weight there, and in every text that holds it.
type component struct {
	weight  int64
	holders []posting
}

// NewLikeness weighs the terms of texts by tf-idf.
func NewLikeness(texts []string) *Likeness {
	terms := make([][]string, len(texts))
	for i, text := range texts {
		terms[i] = Terms(text)
	}
	all := invert(terms, func(_, times, holders int) float64 {
		return (1 + math.Log(float64(times))) * math.Log(1+float64(len(texts))/float64(holders))
	})
	l := &Likeness{make([][]component, len(texts)), make([]float64, len(texts))}
	squares := make([]int64, len(texts))
	for _, holders := range all {
		for _, p := range holders {
			l.vectors[p.text] = append(l.vectors[p.text], component{p.weight, holders})
			squares[p.text] += p.weight * p.weight
		}
	}
	for i, square := range squares {
		l.lengths[i] = math.Sqrt(float64(square))
	}
	return l
}

// Scores returns the cosine of text i with every text, itself included: 0 for
// no shared word, 1 for the same words. It is symmetric to the bit.
func (l *Likeness) Scores(i int) []float64 {
	products := make([]int64, len(l.vectors))
	for _, c := range l.vectors[i] {
		for _, p := range c.holders {
			products[p.text] += c.weight * p.weight
		}
	}
	scores := make([]float64, len(products))
	for j, product := range products {
		if product > 0 {
			scores[j] = min(1, float64(product)/(l.lengths[i]*l.lengths[j]))
		}
	}
	return scores
}
