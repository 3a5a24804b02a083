// Package testkit holds the smallest helpers that tests share. It imports nothing of thinkyeval, so any package's tests can use it.
package testkit

import "testing"

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Value returns the result of a call that must not fail, and panics if it did.
func Value[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
