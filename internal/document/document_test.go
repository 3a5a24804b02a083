package document

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func parseAny(file, source string) (*Node, error) {
	if strings.HasSuffix(file, ".csv") {
		return ParseCSV(file, []byte(source), "ask")
	}
	return Parse(file, []byte(source))
}

func TestValuesStayAsWritten(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.yaml", "{b: 1.10, a: 2027-01-04, 3: no, n: ~, t: True}", `{"b":1.10,"a":"2027-01-04","3":"no","n":null,"t":true}`},
		{"a.yaml", "[007, 0x1F, 1_000, .inf, +1, -.5, 1e3, '1', 123456789012345678901234567890]", `["007","0x1F","1_000",".inf",1,-0.5,1e3,"1",123456789012345678901234567890]`},
		{"a.yaml", "[5., 1.5., 0 ., ., e1, --1]", `[5.0,"1.5.","0 .",".","e1","--1"]`},
		{"a.yaml", "a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}\nc: *x", `{"a":{"p":1,"q":2},"b":{"q":3,"p":1},"c":{"p":1,"q":2}}`},
		{"a.yaml", "---\na: <b>\n---\n", `{"a":"<b>"}`},
		{"a.yaml", "\xff\xfea\x00:\x00 \x00\xe9\x00", `{"a":"é"}`},
		{"a.yaml", "# only a comment", "null"},
		{"a.json", `{"b": "\ud83d\ude00", "a": [1.0]}`, `{"b":"😀","a":[1.0]}`},
		{"a.jsonl", "1\n\n{}\n", "[1,{}]"},
		{"a.csv", "sep=;\nask;id\na,b;\n", `[{"ask":"a,b"}]`},
	} {
		n, err := parseAny(c.file, c.source)
		if err != nil {
			t.Errorf("%q: %v", c.source, err)
		} else if got := string(n.AppendJSON(nil)); got != c.want {
			t.Errorf("%q gives %s, want %s", c.source, got, c.want)
		}
	}
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	bomb := "- &a0 [x]\n"
	ladder := bomb
	for i := range 110 {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d, *a%[2]d, *a%[2]d]\n", i+1, i)
		ladder += fmt.Sprintf("- &a%d [*a%d]\n", i+1, i)
	}
	for _, c := range []struct{ file, source, want string }{
		{"a.yaml", "a: 1\na: 2", `:2: duplicate key "a"`},
		{"a.yaml", "a: 1\n---\nb: 2", ":2: a second YAML document"},
		{"a.yaml", "a:\n\tb: 1", "indent with spaces"},
		{"a.yaml", "a: Note: this", `put a text that holds ": " in quotes`},
		{"a.yaml", "a: !important thing", `:1: YAML reads "!important" as a tag`},
		{"a.yaml", "a: {{name}}", ":1: a key must be a name"},
		{"a.yaml", "a: 1\nb: caf\xe9", ":2: this is not UTF-8"},
		{"a.yaml", "a: &a [*a]", ":1: the alias *a is inside"},
		{"a.yaml", bomb, "aliases expand past the limit of 16 MiB"},
		{"a.yaml", ladder, ":100: nested deeper than the limit of 100 levels"},
		{"a.yaml", strings.Repeat("[", 101) + strings.Repeat("]", 101), ":1: nested deeper than the limit"},
		{"a.yaml", strings.Repeat("[", 100_000), ":1: nested deeper than the limit"},
		{"a.json", strings.Repeat("[", 100_000), ":1: nested deeper than the limit"},
		{"a.yaml", "[" + strings.Repeat("a,", maxMarks) + "]", ": more than the limit of 4 million"},
		{"a.json", strings.Repeat(" ", MaxBytes+1), ": larger than the limit of 32 MiB"},
		{"a.json", "{\"a\": 1,\n\"a\": 2}", `:2: duplicate key "a"`},
		{"a.json", "[\n1,\n]", ":2: not valid JSON: a comma too many"},
		{"a.json", "{}\n{}", ":2: not valid JSON: a second value"},
		{"a.jsonl", "{}\n{\"a\":", ":2: not valid JSON"},
		{"a.csv", "question,tool\nHi,x", ":1: no header row"},
		{"a.csv", "ask,id\nHi, you,x", `:2: "x" is in column 3, which has no header`},
		{"a.csv", "ask,id\nHi,\"x\nYo,y\n", ":2: not valid CSV"},
	} {
		if _, err := parseAny(c.file, c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.source, err, c.want)
		}
	}
}

func TestProblemsAreCapped(t *testing.T) {
	n, _ := Parse("a.json", []byte("["+strings.Repeat("[],", 1000)+"[]]"))
	d := &Decoder{File: "a.json"}
	if Decode(d, n, new([]string)) || len(d.Problems) != maxProblems+1 {
		t.Errorf("got %d problems", len(d.Problems))
	}
}

// Every format gives valid JSON, and that JSON survives being written as YAML.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		"a: &x [1, .5, ~]\nb: *x", "ask;id\n\"a\nb\";1",
		`{"<<": "null", "": [" a", "a\n\n", "a \nb", "1e3", "no", "a: b", "a #b", "\u0085\u2028\ufeff", "a?", "😀"], "n": [1e999, -0, {}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []string{"a.yaml", "a.json", "a.jsonl", "a.csv"} {
			n, err := parseAny(file, source)
			if err != nil {
				continue
			}
			want := n.AppendJSON(nil)
			if !json.Valid(want) {
				t.Fatalf("%s gives %s", file, want)
			}
			written, err := ToYAML(want)
			if err != nil {
				continue // a table may repeat a column, which decoding refuses
			}
			if n, err = Parse("a.yaml", written); err != nil || string(n.AppendJSON(nil)) != string(want) {
				t.Fatalf("%s was written as\n%s\n%v", want, written, err)
			}
		}
	})
}
