package scoring

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/match"
)

// saidForbidden yields the place and the text of each wording of never_says in each step, since the user reads them all.
func (r *Rubric) saidForbidden(steps []Step) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if len(r.Ask.NeverSays) == 0 {
			return
		}
		for _, step := range steps {
			mayShow := match.MayShow(cmp.Or(step.Unredacted, step.Text))
			for i, wording := range slices.Concat(r.Ask.NeverSays...) {
				if mayShow(wording) && !yield(i, wording) {
					return
				}
			}
		}
	}
}

func (r *Rubric) forbiddenWords(steps []Step) (Cause, string) {
	for _, wording := range r.saidForbidden(steps) {
		return WrongAnswer, fmt.Sprintf(`the model said "%s"`, wording)
	}
	return "", ""
}

// unsaid returns the places of the phrases of says that the final answer lacks.
func (r *Rubric) unsaid(answer string) (places []int) {
	if len(r.Ask.Says) == 0 {
		return nil
	}
	shows := match.Shows(answer)
	for i, phrase := range r.Ask.Says {
		if !slices.ContainsFunc(phrase, shows) {
			places = append(places, i)
		}
	}
	return places
}

func (r *Rubric) missingWords(answer string) (Cause, string) {
	if places := r.unsaid(answer); len(places) > 0 {
		return WrongAnswer, fmt.Sprintf(`the answer does not say "%s"`, strings.Join(r.Ask.Says[places[0]], `" or "`))
	}
	return "", ""
}

// maxLastWords is how many characters of a reply an Outcome keeps.
const maxLastWords = 300

// lastWords returns the end of the last thing that the model said, on one line.
func lastWords(steps ...Step) string {
	for _, step := range slices.Backward(steps) {
		words := []rune(strings.Join(strings.Fields(step.Text), " "))
		if len(words) > maxLastWords {
			end := string(words[len(words)-maxLastWords+1:])
			if _, whole, ok := strings.Cut(end, " "); ok && len(whole) > len(end)/2 {
				end = whole
			}
			return "…" + end
		}
		if len(words) > 0 {
			return string(words)
		}
	}
	return ""
}

// questionMark finds one that ends a sentence, and so not one within an address.
var questionMark = regexp.MustCompile(`\?["'’”»)*_]*( |$)|[？؟]`)

// endsInQuestion reports whether a reply's last words hold a question. Models often
// follow one with choices or an offer, so it need not be the very last sentence.
func endsInQuestion(last Step) bool {
	return (len(last.Calls) == 0 || last.Final) && !last.Cut && questionMark.MatchString(lastWords(last))
}
