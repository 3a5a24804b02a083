package words

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"What does this query do?":      "queri",
		"warmQueryLookup, read_queries": "warm queri lookup read queri",
		"PDF&URLTool takes URLs":        "pdf url tool take url",
		"It isn't the user's":           "user",
		"cafe\u0301 ＫＱＬ":                "café kql",
		"查询 90":                         "查 询 90",
		"\xff":                          "",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestShared(t *testing.T) {
	got := Shared("Draft the Queries, then draft a page", "Drafting a query for the panel")
	if want := []string{"draft", "queries"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSearch(t *testing.T) {
	x := NewIndex([]Document{
		{"alarm_read_alarm", "Reads an alarm. Unlike page_read_page, page, page."},
		{"page_read_page", "Fetches served markup."},
		{"twin_a", "Counts pumps."},
		{"twin_b", "Counts pumps."},
	})
	for query, want := range map[string][]int{
		"page_read_page":                       {1, 0},
		"the alarm, with `Page_Read_Page`.":    {1, 0},
		"twin_b or else twin_a, or twin_b":     {3, 2},
		"counting a pump":                      {2, 3},
		"xpage_read_pagex about alarms, alarm": {0, 1},
		"weather":                              nil,
		"":                                     nil,
	} {
		if got := x.Search(query, 5, nil); !slices.Equal(got, want) {
			t.Errorf("Search(%q) = %v, want %v", query, got, want)
		}
	}
	if got := x.Search("twin_a pumps markup", 1, func(i int) bool { return i > 2 }); !slices.Equal(got, []int{3}) {
		t.Errorf("with a filter and a limit: got %v, want [3]", got)
	}
}

func TestRecallOnToolE(t *testing.T) {
	const dir = "../../../shared/data/toole/"
	listing, err := os.ReadFile(dir + "plugin_des.json")
	if err != nil {
		t.Skip("the ToolE data is absent")
	}
	var tools map[string]string
	if err := json.Unmarshal(listing, &tools); err != nil {
		t.Fatal(err)
	}
	var documents []Document
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		documents = append(documents, Document{name, tools[name]})
	}
	queries, err := os.ReadFile(dir + "queries.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(queries))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	x, hits := NewIndex(documents), 0
	for _, row := range rows[1:] {
		if slices.ContainsFunc(x.Search(row[0], 5, nil), func(i int) bool { return documents[i].Name == row[1] }) {
			hits++
		}
	}
	recall := float64(hits) / float64(len(rows)-1)
	t.Logf("recall@5: %d of %d, %.1f%%", hits, len(rows)-1, 100*recall)
	if recall < 0.62 {
		t.Error("want 62% or more")
	}
}

func randomTexts(n int) []string {
	r := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, n)
	for i := range texts {
		for range 150 {
			texts[i] += fmt.Sprintf("w%d ", r.IntN(1+r.IntN(3000)))
		}
	}
	return texts
}

func TestLikenessRanksByRareWords(t *testing.T) {
	s := NewLikeness([]string{"read pump query", "read pump page", "read invoice", "weather", ""}).Scores(0)
	if s[0] < 0.999 || s[1] <= s[2] || s[2] <= 0 || s[3] != 0 || s[4] != 0 {
		t.Errorf("got %v", s)
	}
}

func TestLikenessIsSymmetricAndRepeatable(t *testing.T) {
	texts := randomTexts(30)
	a, b := NewLikeness(texts), NewLikeness(texts)
	for i := range texts {
		for j, score := range a.Scores(i) {
			if back := b.Scores(j)[i]; back != score || score < 0 || score > 1 {
				t.Fatalf("texts %d and %d: %v one way, %v the other", i, j, score, back)
			}
		}
	}
}

func FuzzSearchFindsAName(f *testing.F) {
	f.Add("read_query", "Reads URLs, 查询 and \xff.")
	f.Fuzz(func(t *testing.T, name, text string) {
		if name == "" || name != strings.TrimSpace(name) {
			t.Skip()
		}
		x := NewIndex([]Document{{name + "x", text + name}, {name, text}})
		if got := x.Search(name, 1, nil); !slices.Equal(got, []int{1}) {
			t.Errorf("got %v", got)
		}
	})
}

func BenchmarkLikenessOf1000(b *testing.B) {
	texts := randomTexts(1000)
	for b.Loop() {
		l := NewLikeness(texts)
		for i := range texts {
			l.Scores(i)
		}
	}
}
