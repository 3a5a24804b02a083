package turn_test

import (
	"strings"
	"testing"

	"github.com/thinkyeval/thinkyeval/internal/testkit/turntest"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func TestAnotherSearchBindsItsHitsAndNotWhatItMentions(t *testing.T) {
	side := turntest.Side(t, 0, turntest.Kind("pump", workspace.LoadSearch, workspace.LoadSearch))
	for result, want := range map[string]string{
		`{"tools":[{"name":"pump_get_0","description":"Unlike pump_get_1."}]}`: "pump_get_0",
		`["pump_get_0","pump_get_1"]`:                                          "pump_get_0 pump_get_1",
		`{"name":"pump_get_0"}` + "\n" + `{"name":"pump_get_1"}`:               "pump_get_0 pump_get_1",
		`{"pump_get_1":"Fetches."}`:                                            "pump_get_1",
		`{"text":"- pump_get_0: Fetches.\n- pump_get_1: Fetches."}`:            "pump_get_0 pump_get_1",
		"1. **pump_get_0**: Unlike pump_get_1.":                                "pump_get_0",
		"pump_get_0, pump_get_1":                                               "pump_get_0 pump_get_1",
		"Found: pump_get_1":                                                    "pump_get_1",
		`{"query":"pump_get_0","tools":[]}`:                                    "",
		`{"error":"pump_get_0 is not in the index"}`:                           "",
		"Nothing matches pump_get_0.":                                          "",
	} {
		found := side.Build(turn.Scene{Owner: "pump"}, "").Bind().BindListed(`{"query":"pump_get_0"}`, result)
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%s bound %q, want %q", result, got, want)
		}
	}
}
