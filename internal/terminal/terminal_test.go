package terminal

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLines(t *testing.T) {
	for in, want := range map[string]string{
		"plain\n\ttext 界":        "plain\n\ttext 界",
		"\x1b[2J\x00\r\u009b":    `\x1b[2J\x00\r\u009b`,
		"\u202e\ufffe\xff":       `\u202e\ufffe\ufffd`,
		"a::b\n  ::error::boom":  "a::b\n  \\::error::boom",
		"x ##[error] ##vso[task": `x ##\[error] ##vso\[task`,
	} {
		if got := Lines(in); got != want || Lines(got) != got {
			t.Errorf("Lines(%q) = %q, want %q, and the same again", in, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	if got := Clip("héllo", 5) + " " + Clip("héllo", 3); got != "héllo hé…" {
		t.Errorf("got %q", got)
	}
}

func FuzzWrap(f *testing.F) {
	for _, seed := range []string{"", "two words here", "界界界界界界界界", "aaaaaaaaa::error::x ::y", "☺️☺️☺️☺️☺️☺️", "e\u0301\x00\xff long"} {
		f.Add(seed, uint8(5))
	}
	bare := strings.NewReplacer(" ", "", `\`, "")
	f.Fuzz(func(t *testing.T, s string, room uint8) {
		width := 4 + int(room)
		lines := Wrap(s, width)
		for _, line := range lines {
			if Width(line) > width || strings.HasPrefix(line, "::") || !utf8.ValidString(line) {
				t.Errorf("line %q of %q in %d columns", line, s, width)
			}
		}
		if bare.Replace(strings.Join(lines, "")) != bare.Replace(Line(s)) {
			t.Errorf("%q became %q", s, lines)
		}
	})
}

func TestTableWrapsOnlyWhatIsTooWide(t *testing.T) {
	var out strings.Builder
	if err := Table(&out, []string{"kind", "why"}, [][]string{{"map", strings.Repeat("word ", 20)}, {"alarm", ""}}); err != nil {
		t.Fatal(err)
	}
	want := "kind   why\nmap   " + strings.Repeat(" word", 18) + "\n       word word\nalarm\n"
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}
