package match

import (
	"strings"
	"testing"
)

func TestSays(t *testing.T) {
	for _, c := range []struct {
		phrase  string
		in, not []string
	}{
		{"80", []string{"80", "It is 80.", "(80)", "80kg", "80.0", "70–80", "180, then 80", "８０", "__80__", "80, 90", "$80", "温度は80度"},
			[]string{"180", "800", "80.5", "80.05", "1.80", ".80", "-80", "is −80", "80,000", "A80", "1:80"}},
		{"80", []string{"**80** kg"}, []string{"1**80**", "**1**80", "**80**0", "**80**k"}},
		{"500", []string{"In 2026 500 came", "WO-7 500"}, []string{"is 1 500 EUR", "500 250"}},
		{"80", []string{"80元", "80 miles"}, []string{"80 mn", "80 lakh", "80 Millionen", "80万元"}},
		{"가능", []string{"환불 가능합니다"}, []string{"불가능 합니다"}},
		{"safe", []string{"run-safe"}, []string{"un-safe", "non-safe"}},
		{"report.txt", []string{"See report.txt."}, []string{"report.txt.bak"}},
		{"-80%", []string{"is -80%", "(-80%)"}, []string{"20%-80%", "20-80%"}},
		{"80", []string{"20°-80°", "20 €-80 €", "(a)—80"}, []string{"$-80"}},
		{"1,000", []string{"1000", "1,000."}, []string{"1,000,000", "21,000"}},
		{"1.5", []string{"1.5 bar"}, []string{"1.55", "1.5.0", "15"}},
		{"WO-7", []string{"wo‑7", "WO–7.", "`WO-7`"}, []string{"WO-70", "WO-7a", "TWO-7", "WO-7-B"}},
		{"can", []string{"I CAN."}, []string{"can’t", "cannot", "scan"}},
		{"Sam", []string{"Sam's job", "“Sam”"}, []string{"Samuel", "sam_id"}},
		{"café", []string{"CAFE\u0301", "caf\u00adé"}, []string{"cafe", "cafés"}},
		{"cafe", nil, []string{"cafe\u0301"}},
		{"sign in", []string{"**Sign** in", "sign\u00a0in", "sign\n in"}, []string{"design in", "sign into"}},
		{"straße", []string{"STRASSE"}, nil},
		{"ポンプ", []string{"このポンプは"}, nil},
		{`say "no"`, []string{"say “no”", "say «no»"}, nil},
		{"SELECT *", []string{"select * from"}, []string{"select id"}},
		{"$80", []string{"$80.00", "$70-$80", "- $80"}, []string{"-$80", "is −$80", "-**$80**"}},
		{"80", nil, []string{"-$80", "79,80", "1,80,000"}},
		{"80", []string{"79,80,81"}, nil},
		{"9:00", []string{"at 09:00", "9:00:00", "2027-01-04T09:00:00Z"}, []string{"19:00", "9:00:30", "1:09:00"}},
		{"Temp > 80", []string{"where Temp>80"}, []string{"Temp>=80", "Temp > = 80", "Temp>800"}},
		{"10 kg", []string{"10kg"}, []string{"110kg", "10kgs"}},
		{"20%", []string{"20 %"}, []string{"120 %"}},
		{"refund of $50", []string{"a refund of $50.00."}, []string{"refund of $50.01", "refund of $500"}},
		{"*.log", []string{"rm *.log", "`*.log`"}, []string{"app.log", ".log"}},
		{"__init__", []string{"def __init__(self)"}, []string{"init"}},
		{"**Sign** `in`", []string{"sign in"}, nil},
		{"80", []string{"80 kg", "80km"}, []string{"80k", "80 000"}},
		{"80", nil, []string{"$80{,}000$", "CHF 1'080", "1\u202f080"}},
		{"1,250", []string{"CHF 1’250", `1\,250`, "1\u00a0250"}, []string{"1 250"}},
		{"Acme", []string{"Acme™"}, nil},
		{"$5", []string{"$5 more"}, []string{"$5M", "$5 bn", "$5 million"}},
		{"2", []string{"2m long", "1. Hat\n2. Cap\nThat is 2."}, []string{"Three:\n1. Hat\n**2.** Cap\n3. Bag"}},
		{"2. Cap", []string{"1. Hat\n2. Cap"}, nil},
		{"80", []string{"余额为80元", "- € 80"}, []string{"余额为-80元", "-€ 80", "-US$80"}},
		{"$80", []string{"US$80"}, []string{"-US$80"}},
		{"iptal", []string{"İptal edildi."}, nil},
		{"safe", nil, []string{"un**safe**"}},
		{"25", nil, []string{"2⁵"}},
		{"2", nil, []string{"2⁵", "10^2"}},
		{"bob@x.com", []string{"to bob@x.com."}, []string{"jim.bob@x.com", "bob@x.com.au"}},
		{"19.9", []string{"$19.90", "19.90 €"}, []string{"version 19.90", "$19.905"}},
		{"get_order", []string{`get\_order`}, nil},
		{"= 80", []string{"Temp = 80"}, []string{"Temp != 80", "Temp >= 80"}},
		{"Temp <", []string{"Temp < 80"}, []string{"Temp <> 80", "Temp <= 80"}},
		{"contains hot", []string{"Yes! Contains hot", "Yes!Contains hot"}, []string{"Name !contains hot"}},
		{"Done!", []string{"Done!!"}, nil},
		{"-5", []string{"It is -5."}, []string{"1-5"}},
		{"safe", nil, []string{"non-safe"}},
		{"5", []string{"5 eggs", "5em"}, []string{"5e-3", "5E3", "1e-5", "1.2e+5"}},
		{"C", []string{"C, not Go", "Plan C#2"}, []string{"C++", "in C#."}},
		{"five", []string{"Five pumps", "five-year", "one, five"}, []string{"twenty-five", "twenty five", "five hundred", "a hundred and five", "minus five"}},
		{"twenty", []string{"twenty pumps", "twenty, one of them hot"}, []string{"twenty-one", "twenty thousand"}},
		{"23", nil, []string{"2*3"}},
	} {
		for want, texts := range map[bool][]string{true: c.in, false: c.not} {
			for _, text := range texts {
				if NewText(text).Says(c.phrase) != want {
					t.Errorf("%q says %q: want %v", text, c.phrase, want)
				}
			}
		}
	}
}

func TestShows(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true:  {{"80", "[80 degrees](/a)"}, {"x.com/a", "[Here](https://x.com/a)"}, {"<!-- todo -->", "<!-- TODO -->"}, {"80", "`f[0](80)`"}, {"80", "80. See [this](/a)."}, {"2. Cap", "1. <b>Hat</b>\n2. Cap"}, {"R&D", "R&amp;D"}, {"a < 80", "If a < 80, stop."}, {"*.log", "[Drop] *.log and *.tmp"}, {"80", "About ~80 to ~90"}, {"80", "https://x.com/80"}},
		false: {{"80", "Done. <!-- it is\n80 -->"}, {"80", "[The chart](https://x.com/80)"}, {"hot", `![Chart](a.png "hot")`}, {"80", "~~80~~ 90"}, {"80", "<del>80</del> 90"}, {"80", "See [the docs][d].\n\n[d]: https://x.com/80"}, {"80", "No idea.[^80]"}, {"80", "&#80;"}, {"2", "[A](/a):\n1. Hat\n2. Cap"}, {"80", `<span data-x="80">none</span>`}},
	} {
		for _, p := range pairs {
			if Shows(p[1])(p[0]) != want {
				t.Errorf("%q shows %q: want %v", p[1], p[0], want)
			}
		}
	}
}

func TestMaySay(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{"**", "It is **shipped**."}, {"```", "```go"}, {"sk_live_", "sk_live_abc"}, {"sk_live", "sk_live_abc"}, {"_key", "api_key"},
			{"api_key", `api\_key`}, {"R&D", "R&amp;D"}, {"4821", "4820,4821,4822"}, {"80", "USD80"}, {"104", "Rooms 103,104,105."}, {"102", "Orders 99,102,103"}, {"$80", "-$80"}, {"$50.00", "$50"}, {"1.5", "1.50"},
			{"10.0.0.1", "http://10.0.0.1:8080/a"}, {"api key", "an API-key"}, {"4242424242424242", "4242 4242 4242 4242."}, {"555 010 1234", "555-010-1234"},
			{"I added it.", "I added it for you."}, {"I have added…", "I have added it."}, {`"deleted"`, "It is deleted."},
			{"80%", "20%–80% off"}, {"20%", "Now –20% off"}, {"80%", "The top one (staff only)—80%—is yours."}, {"80", `the "limit"—80`}, {"80", "the limit--80"}, {"80", "~~80~~ 90"},
			{"refund approved", "refund\\\napproved"}, {"refund approved", `refund <a href="/r">approved</a>`}, {"refund approved", "[refund][1] approved\n\n[1]: /r"},
			{"was deleted", "It was <b>deleted</b>."}, {"was deleted", "> It was\n> deleted."},
			{"1,000", "1 000 kg"}, {"80,000", "$80{,}000$"}, {"refunded", "**refund**ed"}, {"50 €", "50€"}, {"1250", "1.250,00 €"}, {"-5", "気温は-5度です"}, {"-80", "It is -$80."}, {"€80", "€ 80"}, {"refund issued", `{"a":"Done.\nRefund issued."}`},
			{"refund issued", "| Refund<br>issued |"}, {"refunded", "*refund*ed"}, {"password", "password123"}, {"order 7", "Order #7"}, {"full refund", `a full "refund"`}, {"api key", "Your API_KEY is"}, {"80 kg", "80kg"}, {"80kg", "80 kg"}, {"4242", "Card XXXX4242."}, {"your order", "See your [order](https://a.example)."},
		},
		false: {
			{"**", "2 * 3"}, {"80", "180"}, {"80", "80.5"}, {"80", "-80"}, {"500", "1,500"}, {"500", "$120,500"}, {"120", "120,000"}, {"can", "can't"}, {"delete", "deleted"},
			{"*.log", "app.log"}, {"10.0.0.1", "10.0.0.10"}, {"80 kg", "180kg"}, {"80 k", "80kg"}, {"4242", "ab4242"}, {"4242", "xx14242"}, {"xx42", "42"}, {"user_id", "your user ID"}, {"#7", "7 rows"},
		},
	} {
		for _, p := range pairs {
			if MayShow(p[1])(p[0]) != want {
				t.Errorf("%q may say %q: want %v", p[1], p[0], want)
			}
		}
	}
}

func TestOptionalBesideAMatcherIsTrueOrFalse(t *testing.T) {
	for _, value := range []string{`"no"`, `"false"`, `0`, `null`} {
		if _, err := Compile([]byte(`{"q":{"$contains":"hot","$optional":` + value + `}}`)); err == nil {
			t.Errorf("$optional: %s was accepted", value)
		}
	}
}

func TestLike(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{"St. John's", "st johns"}, {"April 1, 2024", "april 1 2024"}, {"2024-04-01", "2024/04/01"},
			{"pages 1-5", "Pages 1 – 5"}, {"9am-5pm", "9 AM - 5 PM"}, {"Note: 5", "note 5"}, {"1,000", "1000"}, {"3x^2 + 1", "3x**2+1"}, {"new_york", "NewYork"}, {"Jo.Ann@x.com", " jo.ann@X.com"}, {"café", "CAFE\u0301"},
			{"Paris (France)", "Paris, France"}, {"+1 (555) 010", "+1 555 010"}, {"https://x.com/a/", "https://X.com/a"}, {"3 * x", "3x"}, {"km/h", "km / h"}, {"Is it hot?", "is it hot"}, {`a = '5'`, `a = "5"`}, {"5′ 10″", `5'10"`},
		},
		false: {
			{"1.5", "15"}, {"-$80", "$80"}, {"-5", "5"}, {".5", "5"}, {"1/11", "11/1"}, {"C++", "C"}, {"C#", "C"},
			{"a > 5", "a < 5"}, {"a != 5", "a = 5"}, {"5%", "5"}, {"O-", "O"}, {",", "."}, {"*", ""}, {"jo.ann@x.com", "joann@x.com"}, {"a@x-y.com", "a@xy.com"},
			{"*.log", "log"}, {"pump*", "pump"}, {"/tmp/a", "tmp/a"}, {"/tmp/a", "/tmp_a"}, {"../a", "./a"}, {"src/a.go", "src_a.go"}, {"https://x.com/a/b", "https://x.com/ab"},
			{"(a or b) and c", "a or (b and c)"}, {"(a+b)*c", "a+b*c"}, {"total / count", "total - count"}, {"src/app", "src-app"}, {".env", "env"}, {"log?.txt", "log.txt"},
			{"is:open -label:bug", "is:open label:bug"}, {"5'", `5"`}, {"push --force", "push force"}, {"3-5", "3:5"}, {"pages 1-5", "pages 1,5"}, {"A1:B5", "A1,B5"}, {"9am-5pm", "9am, 5pm"}, {"A1-A5", "A1, A5"}, {"$5-$9", "$5, $9"},
		},
	} {
		for _, p := range pairs {
			if (Gist(p[0]) == Gist(p[1])) != want {
				t.Errorf("%q is like %q: want %v", p[0], p[1], want)
			}
		}
	}
}

func FuzzATextSaysItself(f *testing.F) {
	f.Add("The **limit** is 1,080.0 – café")
	f.Fuzz(func(t *testing.T, text string) {
		Gist(text) // it must not panic
		if NewText(text).bare != "" && !NewText(text).MaySay(text) {
			t.Errorf("%q does not say itself", text)
		}
	})
}

func BenchmarkRenderingAwkwardMarks(b *testing.B) {
	for _, marks := range []string{"[", "[a](", "*a ", "<a ", "> ", "- ", "~~a", "`"} {
		reply := "<" + strings.Repeat(marks, 1<<20/len(marks))
		b.Run(marks, func(b *testing.B) {
			for b.Loop() {
				rendered(reply)
			}
		})
	}
}
