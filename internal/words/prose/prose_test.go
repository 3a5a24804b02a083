package prose

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestSentences(t *testing.T) {
	for text, want := range map[string]string{
		"One. Two! Three? four":                            "One.|Two!|Three?|four",
		"Use v1.2, e.g. KQL. See https://a.example/b.c.":   "Use v1.2, e.g. KQL.|See https://a.example/b.c.",
		"Pumps, etc. are here. Fans, etc. Valves are not.": "Pumps, etc. are here.|Fans, etc.|Valves are not.",
		"It is on line A. Pumps wait... and wait... Done.": "It is on line A.|Pumps wait... and wait...|Done.",
		`Say "Why? How so?" to it. Or "stop." It stops.`:   `Say "Why? How so?" to it.|Or "stop."|It stops.`,
		`A 5" pipe. A "stray mark. Next.`:                  `A 5" pipe.|A "stray mark.|Next.`,
		"It wraps at the\r\nKQL text and\ngoes on.":        "It wraps at the KQL text and goes on.",
		"- One\n- Two\n\n1. Three\n2) Four":                "One|Two|Three|Four",
		"Does: reads\nReturns: rows":                       "Does: reads|Returns: rows",
		"It has:\n- a source\n- a sink\nRuns end.":         "It has: a source a sink|Runs end.",
		"## Returns\nRows.":                                "Returns: Rows.",
		" ... \n- ":                                        "",
	} {
		if got := strings.Join(Sentences(text), "|"); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestDescribeKeepsWarningsApart(t *testing.T) {
	d := Describe("a_read_rule", "Reads a rule. Use a_read_rule for checks, not for edits. Skip it for logs; it returns text.")
	if want := []string{"not for edits.", "Skip it for logs;"}; !slices.Equal(d.Against, want) {
		t.Errorf("got %q, want %q", d.Against, want)
	}
	if !d.Does || !d.When || !d.WhenNot || !d.Returns || len(d.For) != 3 {
		t.Errorf("got %+v", d)
	}
}

func TestOnlyWhatIsSaidOfTheToolCounts(t *testing.T) {
	for text, want := range map[string]bool{
		"Do not use it for refunds.":                                     true,
		"Do not use it for results.":                                     true,
		"Never use this tool for the data.":                              true,
		"Not for jobs.":                                                  true,
		"Do not use it for other work.":                                  false,
		"Do not use it for things.":                                      false,
		"For refunds, don't use it.":                                     true,
		"## When not to use\n\n- Refunds":                                true,
		"If you already have the number, order_get_order is faster.":     true,
		"To search one shop, use `search-shop` instead.":                 true,
		"Args:\n  limit: rows\n\nNot for refunds.":                       true,
		"The limit is optional. Do not use this tool for refunds.":       true,
		"Use it for any order, unless it has shipped.":                   true,
		"Unless asked, use absolute paths.":                              false,
		"Do not try to guess the number.":                                false,
		"Do not use it for anything else.":                               false,
		"Do not call this tool more than 3 times per question.":          false,
		"The limit is optional. Do not use it for small shops.":          false,
		"Pass a cursor for more; not for the first page.":                false,
		"Args:\n  limit: The most rows. Not for small shops.\n":          false,
		"- `force`: skips the check. Do not use for drafts.":             false,
		"```\nDo not use it for refunds.\n```":                           false,
		"Use it when:\n- Another tool has failed\n- Not sure of the id":  false,
		"Use it when the order belongs to another tool.":                 false,
		"Use order_get_order to get the number.":                         false,
		"If you lack the number, use order_get_order first.":             false,
		"For large shops, use start_index instead.":                      false,
		"It does not change anything, and it cannot be undone or paged.": false,
	} {
		if d := Describe("order_list_orders", "Lists orders.\n\n"+text, "order_search_shop"); d.WhenNot != want {
			t.Errorf("%q: got %+v", text, d)
		}
	}
}

func TestEachPartNeedsItsForm(t *testing.T) {
	when, whenNot, returns := parts{When: true}, parts{WhenNot: true}, parts{Returns: true}
	for text, want := range map[string]parts{
		"Usage: use to audit a shop.":                          when,
		"**When to use**\n- A parcel is late":                  when,
		"If a parcel is late, call this.":                      when,
		"Built for audits.":                                    when,
		"Use it when a parcel is returned.":                    when,
		"Do not skip it for late parcels.":                     when,
		"For one shop use order_search_shop with its name.":    whenNot,
		"If the shop is known, consider order_search_shop.":    whenNot,
		"It has no totals (use order_search_shop).":            whenNot,
		"It cannot see refunds.":                               whenNot,
		"Use it for audits; use order_search_shop to find one": {When: true, WhenNot: true},
		"Returns:\n--------\nA table of totals.":               returns,
		"With no shop, the tool returns every order.":          returns,
		"The result is a short list of parcels.":               returns,
		"Each row has a total.":                                returns,
		"Built on Postgres.":                                   {},
		"Faster in the morning.":                               {},
		"Each shop has a manager.":                             {},
		"Results are cached for an hour.":                      {},
		"Returns are handled by the warehouse.":                {},
		"Do not use order_search_shop for this.":               {},
		"It is quick, not just for small shops.":               {},
		"It does not contact the warehouse.":                   {},
	} {
		want.Does = true
		if d := Describe("order_list_orders", "Lists orders.\n\n"+text, "order_search_shop"); d.parts != want {
			t.Errorf("%q: got %+v", text, d.parts)
		}
	}
}

// FuzzSentences checks that splitting loses no letter and makes up none.
func FuzzSentences(f *testing.F) {
	f.Add("## A\n- b, e.g. \"c. d\" — e.\n\nF: g… H\xff.")
	f.Add("It is n't for \"'_\".")
	letters := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	f.Fuzz(func(t *testing.T, text string) {
		sentences := Sentences(text)
		if got := letters(strings.Join(sentences, " ")); got != letters(text) {
			t.Errorf("got %q", sentences)
		}
		IsWorkingRule(text)
		if d := Describe("", text); d.Sentences != len(sentences) {
			t.Errorf("got %+v", d)
		}
	})
}
