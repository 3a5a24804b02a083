package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinkyeval/thinkyeval/internal/testkit/testspace"
)

const (
	boundTools = 20
	minAsks    = 15 // four must-pick asks and a must-not ask for each of three kinds
)

// A work is a workspace on disk, and its asks as the peers need them. Each ask takes one request.
type work struct {
	dir  string
	asks []testspace.Obj
}

// A mix returns n asks for a kind.
type mix func(k *testspace.Kind, n int) []testspace.Obj

// calls are answered with a tool call.
func calls(k *testspace.Kind, n int) []testspace.Obj {
	asks := k.MoreAsks(n)
	for _, ask := range asks {
		ask["first_call"] = true
	}
	return asks
}

// words are answered with a word, which a call does not have.
func words(k *testspace.Kind, n int) []testspace.Obj {
	asks := make([]testspace.Obj, n)
	for i := range asks {
		asks[i] = testspace.Obj{"id": fmt.Sprint("thanks-", i), "ask": fmt.Sprintf("Thanks for %s %d.", k.Name, i), "must_not_pick": "*", "first_call": true}
	}
	return asks
}

// gated are enough for the gate: calls, and the one must-not ask that it demands.
func gated(k *testspace.Kind, n int) []testspace.Obj { return append(calls(k, n-1), words(k, 1)...) }

// newWork shares n asks among three kinds whose 11 tools fill a turn, at about 15 KB a request.
func (b *bench) newWork(n int, asks mix) (w work, err error) {
	space := testspace.New(0, b.mock.baseURL())
	for i, tools := range []int{4, 4, 3} {
		k := space.Add(tools)
		for _, tool := range k.Tools {
			tool.Schema = wideSchema()
		}
		k.Asks = asks(k, (n+2-i)/3)
		w.asks = append(w.asks, k.Asks...)
	}
	w.dir, err = b.write(space)
	return w, err
}

// write writes a workspace into a new folder, and returns that.
func (b *bench) write(space *testspace.Space) (string, error) {
	dir, err := b.folder("workspace")
	if err != nil {
		return "", err
	}
	return dir, space.Write(dir)
}

func wideSchema() json.RawMessage {
	var properties []string
	for _, name := range strings.Fields("site line shift unit operator batch") {
		properties = append(properties, fmt.Sprintf(`"%sLookup":{"type":"string","description":`+
			`"Narrows the records to one %[1]s, named as the panel names it. Leave it out to cover every %[1]s."}`, name))
	}
	return json.RawMessage(`{"type":"object","properties":{` + strings.Join(properties, ",") + `}}`)
}

// A prefix is a request of thinkyeval's, whose prompt and tools the floor and the peers send too.
type prefix struct {
	Messages []json.RawMessage `json:"messages"`
	Tools    []json.RawMessage `json:"tools"`
}

// capture has thinkyeval play the first ask, and keeps its request as prefix.json in the work's folder.
func (b *bench) capture(w work) (p prefix, err error) {
	b.mock.first.Store(nil)
	if _, err := b.measure(b.thinkyeval(w.dir, 1, "run", "--samples", "1", fmt.Sprint("alarm/", w.asks[0]["id"]))); err != nil {
		return p, err
	}
	body := *b.mock.first.Load()
	if err := json.Unmarshal(body, &p); err != nil {
		return p, err
	}
	if len(p.Tools) != boundTools {
		return p, fmt.Errorf("a request holds %d tools, not %d", len(p.Tools), boundTools)
	}
	return p, os.WriteFile(filepath.Join(w.dir, "prefix.json"), body, 0o666)
}
