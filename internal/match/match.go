// Package match compares a call's arguments with what an ask expects.
//
// Objects match by subset, lists and strings exactly, and numbers by value. An
// object whose keys start with $ is a matcher: $one_of, $pattern, $min, $max,
// $absent or $optional.
package match

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
)

// A Pattern is a compiled expectation. It is safe for concurrent use.
type Pattern struct {
	root check
}

// A check returns why the value at path does not fit. The value is absent{} if its key is missing.
type check func(path string, value any) error

type absent struct{}

// Compile reads an expectation, or says what is wrong with it.
func Compile(source []byte) (*Pattern, error) {
	want, err := decode(source)
	if err != nil {
		return nil, err
	}
	root, err := compile(want)
	if err != nil {
		return nil, err
	}
	return &Pattern{root}, nil
}

// Check says where args first differ from the Pattern, or returns nil.
func (p *Pattern) Check(args []byte) error {
	value, err := decode(args)
	if err != nil {
		return err
	}
	return p.root("args", value)
}

func decode(source []byte) (any, error) {
	if !json.Valid(source) {
		return nil, errors.New("not valid JSON")
	}
	dec := json.NewDecoder(bytes.NewReader(source))
	dec.UseNumber()
	var value any
	return value, dec.Decode(&value)
}

func compile(want any) (check, error) {
	switch want := want.(type) {
	case map[string]any:
		if isMatcher(want) {
			return compileMatcher(want)
		}
		return compileObject(want)
	case []any:
		return compileList(want)
	case json.Number:
		return compareNumber(want, "", func(order int) bool { return order == 0 })
	}
	return func(path string, value any) error {
		if value != want {
			return mismatch(path, value, show(want))
		}
		return nil
	}, nil
}

func compileObject(want map[string]any) (check, error) {
	keys := slices.Sorted(maps.Keys(want))
	checks := make([]check, len(keys))
	for i, key := range keys {
		var err error
		if checks[i], err = compile(want[key]); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return func(path string, value any) error {
		object, ok := value.(map[string]any)
		if !ok {
			return mismatch(path, value, "an object")
		}
		for i, key := range keys {
			member, ok := object[key]
			if !ok {
				member = absent{}
			}
			if err := checks[i](path+"."+key, member); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func compileEach(wants []any) ([]check, error) {
	checks := make([]check, len(wants))
	for i, want := range wants {
		var err error
		if checks[i], err = compile(want); err != nil {
			return nil, err
		}
	}
	return checks, nil
}

func compileList(want []any) (check, error) {
	checks, err := compileEach(want)
	return func(path string, value any) error {
		list, ok := value.([]any)
		if !ok || len(list) != len(checks) {
			return mismatch(path, value, show(want))
		}
		for i, item := range list {
			if err := checks[i](path+"["+strconv.Itoa(i)+"]", item); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// compareNumber checks how a value is ordered against bound.
func compareNumber(bound any, relation string, fits func(order int) bool) (check, error) {
	want := number(bound)
	if want == nil {
		return nil, fmt.Errorf("%s is not a number", show(bound))
	}
	return func(path string, value any) error {
		if got := number(value); got == nil || !fits(got.Cmp(want)) {
			return mismatch(path, value, relation+show(bound))
		}
		return nil
	}, nil
}

// number returns nil for anything but a number. Its precision tells apart
// integers of 70 digits, where a float64 would blur ids of 17.
func number(value any) *big.Float {
	text, ok := value.(json.Number)
	if !ok {
		return nil
	}
	f, _, _ := big.ParseFloat(string(text), 10, 256, big.ToNearestEven)
	return f
}

func mismatch(path string, value any, want string) error {
	return fmt.Errorf("%s is %s, want %s", path, show(value), want)
}

func show(value any) string {
	if value == (absent{}) {
		return "missing"
	}
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it came from JSON
	return fmt.Sprintf("%.120s", bytes.TrimSpace(text.Bytes()))
}
