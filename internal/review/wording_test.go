package review

import (
	"os"
	"strings"
	"testing"
)

// A labelled text is a description or a guide, with what a careful reader makes of it.
//
// A description is "good", or lacks a part ("no-does", "no-when", "no-when-not",
// "no-returns"), or is "short" or "hollow", or "thin" in any of those ways.
// A guide is "guide" if it is good, and otherwise gives a "rule" or has the wrong "length".
type labelled struct{ label, text string }

func readLabelled(t testing.TB, name string) []labelled {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all []labelled
	for line := range strings.Lines(string(data)) {
		if label, text, ok := strings.Cut(line, " |"); ok && line[0] != '#' {
			all = append(all, labelled{label, strings.ReplaceAll(strings.TrimSpace(text), `\n`, "\n")})
		}
	}
	return all
}

// judge returns the group that a labelled text is counted in, and the review's reasons against it.
func (l labelled) judge() (group string, refusals []Finding) {
	kind := goodKind("alarm")
	switch l.label {
	case "guide":
		group, kind.Contribution.Guide = "good guides", l.text
	case "rule", "length":
		group, kind.Contribution.Guide = "bad guides", l.text
	case "good":
		group, kind.Contribution.Tools[0].Description = "good descriptions", l.text
	default:
		group, kind.Contribution.Tools[0].Description = "bad descriptions", l.text
	}
	return group, All(workspaceOf(kind))[0].Refusals
}

func TestWording(t *testing.T) {
	sets, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range sets {
		if set.IsDir() {
			continue
		}
		t.Run(set.Name(), func(t *testing.T) {
			right, total := map[string]int{}, map[string]int{}
			for _, l := range readLabelled(t, set.Name()) {
				group, refusals := l.judge()
				total[group]++
				if strings.HasPrefix(group, "good") == (len(refusals) == 0) {
					right[group]++
				} else {
					t.Logf("wrong on %s: %q %v", l.label, l.text, reasons(refusals))
				}
			}
			for _, group := range []string{"good descriptions", "bad descriptions", "good guides", "bad guides"} {
				t.Logf("%s: %d of %d right", group, right[group], total[group])
				if total[group] == 0 || 10*right[group] < 9*total[group] {
					t.Errorf("%s: want 9 in 10", group)
				}
			}
		})
	}
}

func reasons(findings []Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Reason)
	}
	return all
}
