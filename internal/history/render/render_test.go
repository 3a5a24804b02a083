package render

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/history"
	"github.com/thinkyeval/thinkyeval/internal/terminal"
	"github.com/thinkyeval/thinkyeval/internal/testkit/browser"
	"github.com/thinkyeval/thinkyeval/internal/testkit/testledger"
	"github.com/thinkyeval/thinkyeval/internal/versions"
)

var today = time.Date(2027, 3, 31, 3, 0, 0, 0, time.UTC)

func read(t testing.TB, events []versions.Event, q history.Query) (*history.History, error) {
	t.Helper()
	l, err := versions.Open(versions.Path(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if _, err := l.Import(events); err != nil {
		t.Fatal(err)
	}
	return history.Read(l, q, today)
}

// both returns a past as the terminal shows it, and as a page.
func both(t *testing.T, past testledger.Past, q history.Query) (text, page string) {
	t.Helper()
	h, err := read(t, past.Events(), q)
	var out [2]strings.Builder
	if err != nil || Text(&out[0], h, false) != nil || Page(&out[1], h) != nil {
		t.Fatalf("%+v could not be written: %v", q, err)
	}
	for line := range strings.SplitSeq(out[0].String(), "\n") {
		if terminal.Width(line) > terminal.Columns {
			t.Errorf("too wide: %s", line)
		}
	}
	for _, never := range []string{"NaN", "Inf", "ZgotmplZ", "Thinky", "OpenX"} {
		if strings.Contains(out[0].String()+out[1].String(), never) {
			t.Errorf("%+v says %s", q, never)
		}
	}
	return out[0].String(), out[1].String()
}

func TestTheFirstLines(t *testing.T) {
	nights := func(n int, end time.Time, edit func(*testledger.Night)) testledger.Past {
		return testledger.Past{End: end, Nights: n, Kinds: []string{"alarm"}, Asks: 5, Scenes: 4, Edit: edit}
	}
	for want, past := range map[string]testledger.Past{
		"Worse and slower but cheaper than a month ago. Nights and gates cost $20.00 a month":                                                           testledger.EventfulMonth(today),
		"No clear change from 7 days ago. Nights and gates cost about $1.3":                                                                             nights(14, today, nil),
		"No clear change from a month before the last night. The monthly cost of nights and gates is unknown: no spending":                              nights(35, today.AddDate(0, -2, 0), nil),
		"Better or worse is unknown: no night is on record. The monthly cost of nights and gates is unknown":                                            nights(0, today, nil),
		"Better or worse is unknown: it takes 6 nights, and 1 is on record. The monthly cost of nights and gates is unknown until a week":               nights(1, today, nil),
		"No clear change from 4 days ago. The monthly cost of nights and gates is unknown, as 8 runs had no price. In the last 8 days: 320 calls for 8": nights(8, today, func(n *testledger.Night) { n.USD = 0 }),
	} {
		if text, _ := both(t, past, history.Query{}); !strings.HasPrefix(terminal.Flat(text), want) {
			t.Errorf("want %q, got\n%s", want, text)
		}
	}
}

func TestThePageFitsAPhoneAndKeepsNamesAsText(t *testing.T) {
	const hostile = "<img src=x>\x1b[2J"
	past := testledger.EventfulMonth(today)
	usual := past.Edit
	past.Edit = func(n *testledger.Night) {
		usual(n)
		n.Model, n.Kinds["alarm"].Asks[2].ID = n.Model+hostile, hostile+strings.Repeat("long", 30)
	}
	var pages []string
	for _, q := range []history.Query{{}, {Kind: "alarm"}, {Kind: "crane", Ask: "ask-3"}} {
		text, page := both(t, past, q)
		if pages = append(pages, page); strings.Contains(text+page, "\x1b") || strings.Contains(page, "<img") {
			t.Errorf("%+v: a name was not kept as text", q)
		}
	}
	tab := browser.Start(t).Open(t, pages[0])
	tab.Resize(390, 800)
	for expression, want := range map[string]string{
		`document.documentElement.scrollWidth <= innerWidth`:        "true",
		`document.querySelectorAll(".chart").length`:                "4",
		`getComputedStyle(document.querySelector(".chart")).height`: "140px", // the policy lets the styles in
	} {
		if got := tab.Eval(expression); got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

// An export may have been edited, so no summary that can be imported may break a view.
func FuzzSummary(f *testing.F) {
	f.Add(`{"kinds":{"alarm":{"version":"v","samples":[-1,3],"missed":{"1":9,"7":1},"failed":[{"ask":"x"}],"log_ms":{"n":2,"mean":3e38},"usd":{"n":1,"mean":-1}}},"spend":{"usd":-4}}`)
	f.Add(`{"spend":{"calls":-1,"usd":1e308},"kinds":{"alarm":{"tokens":{"n":1,"mean":1e-40}}}}`)
	f.Fuzz(func(t *testing.T, body string) {
		if json.Unmarshal([]byte(body), new(versions.Summary)) != nil {
			return
		}
		events := testledger.Past{End: today, Nights: 8, Kinds: []string{"alarm"}, Asks: 2, Scenes: 1}.Events()
		events[6].Body, events[7].Body = []byte(body), []byte(body)
		h, err := read(t, events, history.Query{})
		if err != nil || Text(io.Discard, h, false) != nil || Page(io.Discard, h) != nil {
			t.Fatalf("it could not be written: %v", err)
		}
	})
}
