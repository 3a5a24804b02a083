package main

import "testing"

func TestADescriptionMayBeLaidOutAsServersWriteThem(t *testing.T) {
	const does = "List a customer's orders.\n\n"
	s := newSite(t, 1)
	for description, missing := range map[string]string{
		does + "**When to use**\n- A parcel is late\n\n**When not to use**\n- Refunds\n\nReturns:\n--------\nA table of totals.": "",
		does + "Returns each total. Use this for audits; use alarm_read_notes to see one order.":                                 "",
		does + "Built on Postgres. Not for refunds. Returns each total.":                                                         "when to use it",
		does + "Use it for audits. Not for refunds. Returns are handled by the warehouse.":                                       "what it returns",
		does + "Use it for audits. Do not use alarm_read_notes for them. Returns each total.":                                    "when not to use it",
	} {
		s.Kinds[0].Tools[0].Description = description
		if missing == "" {
			s.text(0, "review")
		} else {
			s.text(1, "review").says("thin-description", "does not say "+missing)
		}
	}
}
