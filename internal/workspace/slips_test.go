package workspace

import (
	"fmt"
	"strings"
	"testing"
)

// shop loads a plain workspace with the files laid over it, and returns its kind and all that was refused.
func shop(t *testing.T, over changes) (*Kind, string) {
	t.Helper()
	dir, files := t.TempDir(), map[string][]byte{
		"thinkyeval.yaml":              []byte("platform: plain\n"),
		"evals/shop/contribution.yaml": []byte("tools: [{name: get_order_details}, {name: refund}]\n"),
	}
	for name, text := range over {
		files[name] = []byte(text)
	}
	must(t, WriteFiles(dir, files))
	w, err := Load(t.Context(), dir)
	if err != nil {
		return nil, err.Error()
	}
	return w.Kind("shop"), lines(w.Kind("shop").Unreadable)
}

const (
	shopCSV  = "evals/shop/asks.csv"
	shopYAML = "evals/shop/asks.yaml"
	banCSV   = "ask,never_says\nHi,"
	askYAML  = "- ask: Hi\n  must_pick: refund\n  "
)

func TestPhrasesAreReadAsMeant(t *testing.T) {
	for _, c := range [][3]string{
		{shopCSV, banCSV + `"[""refund"", ""credit""]"`, "[[refund] [credit]]"},
		{shopCSV, banCSV + "\"refund\r\n\r\ncredit\n\"", "[[refund] [credit]]"},
		{shopCSV, banCSV + `"[""Sorry, no""]"`, "[[Sorry, no]]"},
		{shopCSV, banCSV + `"$1,250.50"`, "[[$1,250.50]]"},
		{shopCSV, "ask, never_says, notes\nHi, order form, a note", "[[order form]]"},
		{shopCSV, "ask,never_says,notes\n Hi , no , a note ", "[[no]]"},
		{shopCSV, "ask,must_pick,never_says\nHi, refund,no", "[[no]]"},
		{shopCSV, "Shop asks\nOwner:,Sam\n# Draft,2\n" + banCSV + "no", "[[no]]"},
		{shopCSV, "ask,never_says,notes\n\"Sum:\na,b\n1,2\",no,\"One, two\nand 1,250\"", "[[no]]"},
		{shopYAML, askYAML + `never_says: ["Sorry, no", this or that]`, "[[Sorry, no] [this or that]]"},
		{shopYAML, askYAML + "never_says:\n    - a - b # why\n    - \"c\n      d\"", "[[a - b] [c d]]"},
		{shopYAML, askYAML + `never_says: "null"`, "[[null]]"},
		{shopYAML, askYAML + "never_says:", "[]"},
		{shopYAML, askYAML + `never_says: ["$1,200", 404, 500,4820,4821,"7",100]`, "[[$1,200] [404] [500] [4820] [4821] [7] [100]]"},
		{shopYAML, askYAML + `never_says: [{$literal: "refund.*"}]`, "[[refund.*]]"},
		{"evals/shop/asks.json", `[{"ask": "Hi", "must_pick": "refund", "never_says": null}]`, "[]"},
	} {
		k, refused := shop(t, changes{c[0]: c[1]})
		if refused != "" || len(k.Asks) != 1 || fmt.Sprint(k.Asks[0].NeverSays) != c[2] {
			t.Errorf("%q: want %s, got %q and %+v", c[1], c[2], refused, k.Asks)
		}
	}
}

func TestSlipsThatWouldDropACheckAreRefused(t *testing.T) {
	const (
		ask     = "- {ask: Bye, no_tools: true}"
		several = `for the one phrase, or ["refund","credit"] to ban each part`
	)
	for _, c := range [][3]string{
		{shopCSV, banCSV + `"refund, credit"`, `:2: never_says: "refund, credit" could be one phrase or several; write ["refund, credit"] ` + several},
		{shopCSV, banCSV + "refund or credit", several},
		{shopCSV, banCSV + "refund; credit", several},
		{shopCSV, banCSV + "\"- refund\n- credit\"", "one phrase or several"},
		{shopCSV, banCSV + `"4820,4821"`, `["4820","4821"]`},
		{shopCSV, banCSV + `"[refund, credit]"`, "is no JSON list"},
		{shopCSV, "ask,Says\nHi,a or b", `or [["a","b"]] to need any one`},
		{shopYAML, askYAML + "never_says: refund, credit", several},
		{shopYAML, askYAML + "never_says: |\n    refund\n    credit", several},
		{shopYAML, askYAML + "never_says: null", `:3: never_says: YAML reads null as no value; write "null" in quotes`},
		{shopYAML, askYAML + "never_says:\r\n  - réfund\r\n    - credit", `:4: never_says: YAML joins these lines into the one phrase "réfund - credit"`},
		{shopYAML, askYAML + "never_says:\n    refund\n    credit", "YAML joins these lines"},
		{shopYAML, askYAML + "never_says: [réfund, €1,200]", `:3: never_says: YAML splits €1,200 at the comma; put the amount in quotes, as "€1,200"`},
		{shopYAML, askYAML + "says: [[Jan 4, 2027, 2027-01-04]]", `YAML splits the date "Jan 4, 2027" at its comma`},
		{shopYAML, askYAML + `never_says: "apologi[sz]e"`, "looks like a pattern"},
		{shopYAML, askYAML + "never_says: [退款，删除]", "could be one phrase or several"},
		{shopYAML, askYAML + "tags:\n  - smoke\n    - slow", `YAML joins these lines into the one name "smoke - slow"`},
		{shopYAML, askYAML + `never_says: "colou?r"`, "looks like a pattern"},
		{shopYAML, askYAML + "results:\n    refund:\n      done: true\n      never_says: sorry", ":6: never_says stands inside results"},
		{shopCSV, "ask,never_says\nHi,\"1. sorry\n2. no way\"", "the numbers of this list"},
		{shopYAML, askYAML + "says: [[1,200,000.50 kg, a]]", `as "1,200,000.50 kg"`},

		{shopCSV, "Am I due,refund\nask,must_pick\nWhere,refund", `:1: "Am I due" is above the header on line 2`},
		{shopCSV, "Title\na;A 27\" one;*\nid;ask;must_not_pick\nz;Hi;*", `:2: "A 27\" one" is above the header`},
		{shopCSV, "ask,never_says,notes\nHi, what is it?,hunter2", `:2: "what is it?" is read as the column "never_says", but may be the rest of "Hi"`},
		{shopCSV, "ask,must_not_pick,notes\nHi,refund, get_order_details", `is read as the column "notes"`},
		{shopCSV, "ask,never_says,notes\nHi,a,\"see 5\nYo,b,\nBye,c,monitor 27\"", `:2: the quoted cell in the column "notes" runs over 3 lines`},
		{shopCSV, "ask,must_pick\n\"Hi,refund\nA 27\",refund", `the column "ask" runs over 2 lines`},

		{shopYAML, askYAML + "never_says:\n  - refund, credit", `:4: never_says: "refund, credit" could be one phrase or several`},
		{shopYAML, askYAML + "never_says:\n  - sorry\n  - refund; credit", "could be one phrase or several"},

		{shopYAML, askYAML + "results: {get_order_detalis: 1}", `:3: unknown tool "get_order_detalis"; closest is "get_order_details"`},
		{shopYAML, askYAML + "results: {read_the_order: 1}", "unknown tool"},
		{shopYAML, askYAML + "results: {refund: {$eror: down}}", `:3: unknown key "$eror" in a result`},
		{shopYAML, askYAML + "results: {refund: {$fail: down}}", `unknown key "$fail"`},
		{"suites/baselines/old.yaml", "kinds: shop\nsets: {s: [{ask: Hi, no_tools: true, min_pass_rate: 0.9}]}", ":2: min_pass_rate has no meaning"},
		{"suites/baselines/old.yaml", "kinds: shop\nsets: {s: [{ask: Hi, no_tools: true, scenes: behind-tab}]}", ":2: scenes has no meaning"},
		{"baseline.yaml", "kinds: shop\nsets: {s: [{ask: Hi, no_tools: true}]}", "is not read"},
		{shopYAML, askYAML + `never_says: "\bdeleted\b"`, "looks like a pattern"},
		{shopYAML, askYAML + "never_says: >\n    deleted\n    removed", "YAML joins these lines"},

		{"evals/shop/contribution.yaml", "tools:\n- name: a\n  input_schema:\n    reqiured: [id]", `:4: input_schema: "reqiured" is no keyword`},
		{"suites/baselines/old.yaml", "kinds: shop\ntools: [{name: a, input_schema: {max_items: 1}}]", "Write maxItems"},

		{"evals/shop/asks/more.md", ask, "is not read"},
		{"asks.yaml", ask, "asks.yaml: is not read"},
		{"more-asks.csv", banCSV + "no", "is not read"},
		{"eval/shop/asks.yaml", "asks:\n" + ask, "is not read"},
		{"shop/asks.yaml", ask, "is not read"},
		{"asks/shop.yaml", ask, "is not read"},
	} {
		if _, refused := shop(t, changes{c[0]: c[1]}); !strings.Contains(refused, c[2]) {
			t.Errorf("%s with %q: want %q, got %q", c[0], c[1], c[2], refused)
		}
	}
}

func TestFilesOfOthersAreNoMisplacedAsks(t *testing.T) {
	const ask = "- {ask: Bye, no_tools: true}"
	_, refused := shop(t, changes{
		"tasks.json": `[{"name": "build"}]`, "_asks.yaml": ask, "evals/shop/asks/README.md": "Notes.", "examples/asks.yaml": ask,
		"eval/thinkyeval.yaml": "platform: plain", "eval/evals/a/asks.yaml": ask,
	})
	equal(t, refused, "")
}

func TestResultsForAMisspeltKindAreRefused(t *testing.T) {
	w := load(t, plant(t, changes{asksPath: "- {ask: Hi, no_tools: true, results: {warmqeury_read_query: 1}}"}))
	contains(t, lines(w.Kind("warmquery").Unreadable), `closest is "warmquery_read_query"`)
}

func TestAPatternIsNoPhrase(t *testing.T) {
	for want, phrases := range map[bool][]string{
		true:  {`\d{4}`, `\brefund\b`, `(?i)refund`, `refund.*`, `.*refund.*`, `refund*`, `sk_live_*`, `/etc/*`, `*@corp.com`, `*refund*`, `*.internal`, `^Sorry`, `sorry$`, `[0-9]+`, `/refund/i`, `refund|credit`, `deleted/removed`, `refund(ed)?`},
		false: {`C:\data\bin`, `*.log`, `*.*`, `**Done.**`, `SELECT *`, `C++`, `US$`, `x^2`, `/etc/passwd`, `Why?`, `[sign-in]`, `\boxed{1}`},
	} {
		for _, phrase := range phrases {
			for form, literal := range map[string]bool{"'X'": false, "[a, 'X']": false, "[[a, 'X']]": false, "[{$literal: 'X'}]": true} {
				written, want := strings.Replace(form, "X", phrase, 1), want && !literal
				_, refused := shop(t, changes{shopYAML: askYAML + "never_says: " + written})
				if strings.Contains(refused, "looks like a pattern") != want || !want && refused != "" {
					t.Errorf("%s: want refused %v, got %q", written, want, refused)
				}
			}
		}
	}
}
