package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func newPlainExample(t *testing.T) *site {
	s := newFolder(t)
	s.text(0, "init --plain")
	return s
}

func TestOneAskInThePlainExampleIsShort(t *testing.T) {
	s := newPlainExample(t)
	o := s.text(0, "run shop --ask", "Where is order 7?").says(`get_order {"order_number":7}`, "is not judged")
	if lines := strings.Count(o.stdout+o.stderr, "\n"); lines >= 25 {
		t.Errorf("%d lines:\n%s%s", lines, o.stdout, o.stderr)
	}
	lacks(t, s.text(0, "run").stdout, "removed")
}

func TestInCIARunOnTheBuiltInModelIsRefused(t *testing.T) {
	s := newPlainExample(t)
	s.env = []string{"CI=true"}
	s.text(2, "run").says("--model builtin")
	s.text(2, "gate").says("--model builtin")
	s.text(2, "confusion").says("--model builtin")
	s.text(0, "run --model builtin")
	s.text(0, "turn shop/where")
}

func TestOnlyANewOrChangedToolNeedsAnAsk(t *testing.T) {
	s := newPlainExample(t)
	const asks, tools = "evals/shop/asks.yaml", "evals/shop/contribution.yaml"
	all := s.read(asks)
	const fewer = "- {id: where, ask: Where is order 1042?, must_pick: get_order}"
	s.rewrite(asks, fewer)
	holds(t, s.text(3, "gate").flat(), "cancel_order has no must-pick ask")
	s.rewrite(asks, all)
	s.text(0, "gate")
	s.rewrite(asks, fewer)
	holds(t, s.text(0, "gate").flat(), "no ask for cancel_order")
	s.rewrite(tools, strings.Replace(s.read(tools), "has not shipped", "is still in the depot", 1))
	holds(t, s.text(3, "gate").flat(), "cancel_order has no must-pick ask")
}

func TestNoCommandSpeaksOfOpenXOnThePlainPlatform(t *testing.T) {
	s := newFolder(t)
	// The page's styles, scripts and class names are not read by anyone.
	markup := regexp.MustCompile(`(?s)<style.*?</style>|<script>.*?</script>|class="[^"]*"`)
	foreign := regexp.MustCompile(`.{0,60}(Thinky\b|(?i:openx|panel|review.list|search_tools|canvas)).{0,60}`)
	run := func(exit int, line string, args ...string) {
		t.Helper()
		o := s.text(exit, line, args...)
		if said := foreign.FindString(markup.ReplaceAllString(o.stdout+o.stderr, "")); said != "" {
			t.Errorf("%s says: %s", line, said)
		}
	}
	reports := func() {
		t.Helper()
		for _, format := range []string{"text", "html", "markdown", "junit", "json", "csv"} {
			run(0, "report --format "+format)
		}
	}
	run(0, "init --plain")
	run(0, "init --kind alarm")
	s.Files["tools.json"] = "[" + drawChart + "," + listed("track_order", "Gets the status and delivery date of an order.") + "]"
	for _, line := range []string{
		"gate", "import tools --kind sales tools.json", "import tools --kind sales --update tools.json", "review", "review --json", "turn shop/where",
		"turn shop/where --json", "run sales --with shop --bind-all", "gate --plan", "confusion --plan", "versions list", "runs list", "mcp",
	} {
		run(0, line)
	}

	// A model that gives one ask to another kind, misses the rest, and loses to a baseline.
	s.Files["suites/baselines/old.json"] = obj{
		"kinds": "shop", "prompt": "You are the old assistant.", "tools": []obj{{"name": "Lookup", "counts_as": "get_order"}},
		"sets": obj{"orders": []obj{{"ask": "Find order 5.", "must_pick": "get_order", "critical": true}}},
	}
	s.model(func(req *request) reply {
		switch {
		case req.Step > 0:
		case slices.Contains(req.Tools, "Lookup"):
			return call("Lookup")
		case strings.HasPrefix(req.Ask, "Where") && slices.Contains(req.Tools, "track_order"):
			return call("track_order")
		case strings.HasPrefix(req.Ask, "Where"):
			return call("get_order", `{"order_number":1042}`)
		}
		return reply{Text: "Done."}
	})
	for _, command := range []string{"run", "gate", "confusion"} {
		run(1, command+s.onMock())
		reports()
	}
	holds(t, s.text(0, "report").flat(), "track_order", "the tools of")
	run(1, "versions check"+s.onMock())
	run(2, "run shop --scene behind-tab")
	run(2, "run shop --ask Hello --must-pick nonesuch")
}

// twins returns a plain site whose kinds each have a tool called find. Its model calls the asking kind's, or else one without a prefix.
func twins(t *testing.T, kinds ...string) *site {
	s := newBranch(t, 0)
	s.moveToPlain()
	for _, kind := range kinds {
		s.addFinder(kind)
	}
	s.model(func(req *request) reply {
		word := strings.Fields(req.Ask)[0]
		for _, name := range []string{word + "__find", word + "_list", "find"} {
			if slices.Contains(req.Tools, name) && strings.HasSuffix(req.Ask, name[len(name)-4:]) {
				return steps(call(name))(req)
			}
		}
		return reply{Text: "I cannot."}
	})
	return s
}

func (s *site) addFinder(kind string) {
	s.Files["evals/"+kind+"/contribution.yaml"] = fmt.Sprintf("kind: %s\ntools: [{name: %[1]s_list, description: Lists.}, {name: find, description: Finds in %[1]s.}]", kind)
	s.Files["evals/"+kind+"/asks.yaml"] = fmt.Sprintf("[{id: a, ask: %s find, must_pick: find}, {ask: %[1]s list, must_pick: %[1]s_list}]", kind)
}

func TestAnAskDoesNotPassOnTheNamesakeOfAToolThatHasGone(t *testing.T) {
	s := twins(t, "shop", "wiki")
	s.run(0, "gate")
	s.commitAll()
	s.Files["evals/shop/contribution.yaml"] = "kind: shop\ntools: [{name: shop_list, description: Lists.}]"
	s.run(3, "gate").says("its tool find is gone")
	s.run(3, againstHead).says("its tool find is gone")
	s.Files["evals/shop/asks.yaml"] = "[{ask: shop list, must_pick: shop_list}]"
	s.run(0, "gate")
}

func TestAKindAnswersForThePrefixThatItPutsOnAnothersTool(t *testing.T) {
	s := twins(t, "shop")
	s.run(0, "gate")
	s.addFinder("wiki")
	s.run(3, "gate wiki").says("with which shop has not passed")
	healthy := s.mock.answer
	s.on("shop find", whileBound("shop__find", steps(), healthy))
	s.run(1, "gate").kinds("shop=fail wiki=undecided")
	s.model(healthy)
	s.run(0, "gate")
}

func TestAClashOfNamesThatEndsBreaksNothing(t *testing.T) {
	s := twins(t, "shop", "wiki")
	s.Files["evals/shop/asks-more.yaml"] = "[{ask: shop please find, must_pick: shop__find}]"
	s.run(0, "gate")
	s.commitAll()
	delete(s.Files, "evals/wiki/contribution.yaml")
	delete(s.Files, "evals/wiki/asks.yaml")
	s.run(0, againstHead)
	s.Files["evals/shop/asks.yaml"] = "[{ask: shop list, must_pick: shop_list}]"
	s.run(0, "run")
	s.Files["evals/shop/asks-more.yaml"] = "[{ask: shop thanks, no_tools: true}]"
	s.run(0, "gate")
}
