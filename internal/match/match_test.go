package match

import (
	"bytes"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ want, args, differs string }{
		{`{"a":1}`, `{"a":1.0,"b":2}`, ""},
		{`{"a":1000}`, `{"a":1e3}`, ""},
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, "args.a: expected 9007199254740993, got 9007199254740992"},
		{`{"a":1}`, `{"a":"1"}`, `args.a: expected 1, got "1"`},
		{`{"a":"x"}`, `{"a":"X"}`, `args.a: expected "x", got "X"`},
		{`{"a":"x"}`, `{"a":["x"]}`, `args.a: expected "x", got ["x"]`},
		{`{"a":null}`, `{}`, "args.a: expected null, got nothing"},
		{`{"a":{"b":true}}`, `{"a":{"b":true,"c":1}}`, ""},
		{`{"a":[1,2]}`, `{"a":[2,1]}`, "args.a[0]: expected 1, got 2"},
		{`{"a":[1]}`, `{"a":[1,2]}`, "args.a: expected [1], got [1,2]"},
		{`{}`, `[]`, "args: expected an object, got []"},
		{`{}`, `{"a":1} trailing`, "not valid JSON"},
		{`{"a":{"$one_of":["x",{"$min":5}]}}`, `{"a":7}`, ""},
		{`{"a":{"$one_of":["x","y"]}}`, `{"a":"z"}`, `args.a: expected "x" or "y", got "z"`},
		{`{"a":{"$pattern":"(?i)^temp"}}`, `{"a":"Temp > 80"}`, ""},
		{`{"a":{"$pattern":"1"}}`, `{"a":1}`, "args.a: expected text that matches 1, got 1"},
		{`{"a":{"$min":1,"$max":3}}`, `{"a":3}`, ""},
		{`{"a":{"$min":1,"$max":3}}`, `{"a":3.5}`, "args.a: expected at most 3, got 3.5"},
		{`{"a":{"$min":0}}`, `{}`, "args.a: expected at least 0, got nothing"},
		{`{"a":{"$absent":true}}`, `{}`, ""},
		{`{"a":{"$absent":true}}`, `{"a":null}`, "args.a: expected it to be left out, got null"},
		{`{"a":{"$absent":false}}`, `{}`, "args.a: expected any value, got nothing"},
		{`{"$top":5}`, `{"$top":5}`, ""},
		{`{"$top":5}`, `{"$top":6}`, "args.$top: expected 5, got 6"},
		{`{"a":{"$literal":{"$min":1}}}`, `{"a":{"$min":1.0}}`, ""},
		{`{"a":{"$literal":{"$min":1}}}`, `{"a":2}`, `args.a: expected {"$min":1}, got 2`},
		{`{"a":{"$literal":{"b":1}}}`, `{"a":{"b":1,"c":2}}`, `args.a: expected {"b":1}, got {"b":1,"c":2}`},
		{`{"a":{"$like":["x","New York"]}}`, `{"a":"new-york"}`, ""},
		{`{"a":{"$like":["x","New York"]}}`, `{"a":"York"}`, `args.a: expected text like "x" or "New York", got "York"`},
		{`{"a":{"$like":"a has b"}}`, `{"a":"a !has b"}`, `args.a: expected text like "a has b", got "a !has b"`},
		{`{"a":"Zu\u0308rich"}`, `{"a":"Zürich"}`, ""},
		{`{"a":{"$like":"created"}}`, `{"a":"-created"}`, `args.a: expected text like "created", got "-created"`},
		{`{"a":{"$like":"5"}}`, `{"a":5}`, `args.a: expected text like "5", got 5`},
		{`{"a":{"$contains":["top 10","temp"]}}`, `{"a":"Pumps | TOP 10 by Temp"}`, ""},
		{`{"a":{"$contains":"top 10"}}`, `{"a":"top 100"}`, `args.a: expected something that contains "top 10", got "top 100"`},
		{`{"a":{"$contains":80}}`, `{"a":"Temp>80"}`, ""},
		{`{"a":{"$contains":{"id":2}}}`, `{"a":[{"id":1},{"id":2,"b":0}]}`, ""},
		{`{"a":{"$contains":[1,1]}}`, `{"a":[1,2]}`, "args.a: expected something that contains 1 and 1, got [1,2]"},
		{`{"a":{"$unordered":[{"$min":1},1]}}`, `{"a":[1,2]}`, ""},
		{`{"a":{"$unordered":[1,2]}}`, `{"a":[2,1,1]}`, "args.a: expected [1, 2] in any order, got [2,1,1]"},
		{`{"a":{"$optional":"x"}}`, `{}`, ""},
		{`{"a":{"$optional":"x"}}`, `{"a":"y"}`, `args.a: expected "x", got "y"`},
		{`{"a":{"$optional":false}}`, `{"a":true}`, "args.a: expected false, got true"},
		{`{"a":{"$optional":true}}`, `{"a":false}`, "args.a: expected true, got false"},
		{`{"a":{"$optional":true,"$min":2}}`, `{}`, ""},
		{`{"a":{"$optional":true,"$min":2}}`, `{"a":1}`, "args.a: expected at least 2, got 1"},
		{`{"a":{"$optional":false,"$min":2}}`, `{}`, "args.a: expected at least 2, got nothing"},
	} {
		p, err := Compile([]byte(c.want))
		if err != nil {
			t.Fatalf("%s: %v", c.want, err)
		}
		got := ""
		if err := p.Check([]byte(c.args)); err != nil {
			got = err.Error()
		}
		if got != c.differs {
			t.Errorf("%s against %s: got %q, want %q", c.args, c.want, got, c.differs)
		}
	}
}

func TestCompileNamesTheFault(t *testing.T) {
	for source, want := range map[string]string{
		`{"a":{"$pattern":""}}`:   "a: $pattern: takes a regular expression",
		`{"a":{"$like":5}}`:       "a: $like: takes a text",
		`{"a":{"$contains":[]}}`:  "a: $contains: takes one or more",
		`{"a":{"$contains":" "}}`: "a: $contains: takes one or more",
		`{"a":{"$unordered":1}}`:  "a: $unordered: takes a list",
		`{"a":{"$one_of":[]}}`:    "a: $one_of: takes a list",
		`{"a":{"$pattern":"("}}`:  "a: $pattern: error parsing regexp",
		`{"a":{"$min":"1"}}`:      `a: $min: "1" is not a number`,
		`{"a":{"$absent":1}}`:     "a: $absent: takes true or false",
		`{"$min":1,"b":2}`:        "b: not a matcher",
	} {
		if _, err := Compile([]byte(source)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func FuzzAValueMatchesItself(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"b":null}],"c":"x","d":1e400}`), []byte(`{"a":1}`))
	f.Add([]byte(`{"a":{"$one_of":[1,{"$pattern":"x"}]}}`), []byte(`{"a":"x"}`))
	f.Fuzz(func(t *testing.T, source, other []byte) {
		p, err := Compile(source)
		if err != nil {
			return
		}
		_ = p.Check(other) // it must not panic
		if err := p.Check(source); err != nil && !bytes.ContainsAny(source, `$\`) {
			t.Errorf("%s does not match itself: %v", source, err)
		}
	})
}
