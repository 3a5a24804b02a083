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
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, "args.a is 9007199254740992, want 9007199254740993"},
		{`{"a":1}`, `{"a":"1"}`, `args.a is "1", want 1`},
		{`{"a":"x"}`, `{"a":"X"}`, `args.a is "X", want "x"`},
		{`{"a":"x"}`, `{"a":["x"]}`, `args.a is ["x"], want "x"`},
		{`{"a":null}`, `{}`, "args.a is missing, want null"},
		{`{"a":{"b":true}}`, `{"a":{"b":true,"c":1}}`, ""},
		{`{"a":[1,2]}`, `{"a":[2,1]}`, "args.a[0] is 2, want 1"},
		{`{"a":[1]}`, `{"a":[1,2]}`, "args.a is [1,2], want [1]"},
		{`{}`, `[]`, "args is [], want an object"},
		{`{}`, `{"a":1} trailing`, "not valid JSON"},
		{`{"a":{"$one_of":["x",{"$min":5}]}}`, `{"a":7}`, ""},
		{`{"a":{"$one_of":["x","y"]}}`, `{"a":"z"}`, `args.a is "z", want one of ["x","y"]`},
		{`{"a":{"$pattern":"(?i)^temp"}}`, `{"a":"Temp > 80"}`, ""},
		{`{"a":{"$pattern":"1"}}`, `{"a":1}`, "args.a is 1, want text that matches 1"},
		{`{"a":{"$min":1,"$max":3}}`, `{"a":3}`, ""},
		{`{"a":{"$min":1,"$max":3}}`, `{"a":3.5}`, "args.a is 3.5, want at most 3"},
		{`{"a":{"$min":0}}`, `{}`, "args.a is missing, want at least 0"},
		{`{"a":{"$absent":true}}`, `{}`, ""},
		{`{"a":{"$absent":true}}`, `{"a":null}`, "args.a is null, want it left out"},
		{`{"a":{"$absent":false}}`, `{}`, "args.a is missing, want a value"},
		{`{"a":{"$optional":"x"}}`, `{}`, ""},
		{`{"a":{"$optional":"x"}}`, `{"a":"y"}`, `args.a is "y", want "x"`},
		{`{"a":{"$optional":false}}`, `{"a":true}`, "args.a is true, want false"},
		{`{"a":{"$optional":true}}`, `{"a":false}`, "args.a is false, want true"},
		{`{"a":{"$optional":true,"$min":2}}`, `{}`, ""},
		{`{"a":{"$optional":true,"$min":2}}`, `{"a":1}`, "args.a is 1, want at least 2"},
		{`{"a":{"$optional":false,"$min":2}}`, `{}`, "args.a is missing, want at least 2"},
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
		`{"a":{"$oneof":[1]}}`:   "a: $oneof: not a matcher",
		`{"a":{"$one_of":[]}}`:   "a: $one_of: takes a list",
		`{"a":{"$pattern":"("}}`: "a: $pattern: error parsing regexp",
		`{"a":{"$min":"1"}}`:     `a: $min: "1" is not a number`,
		`{"a":{"$absent":1}}`:    "a: $absent: takes true or false",
		`{"$min":1,"b":2}`:       "b: not a matcher",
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
