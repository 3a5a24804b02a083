package review

// Fold groups the findings that differ only in their tool and place, in the order of each group's first.
func Fold(findings []Finding) [][]Finding {
	var groups [][]Finding
	at := map[Finding]int{}
	for _, f := range findings {
		key := Finding{Rule: f.Rule, Reason: f.Reason, Fix: f.Fix}
		if _, seen := at[key]; !seen {
			at[key], groups = len(groups), append(groups, nil)
		}
		groups[at[key]] = append(groups[at[key]], f)
	}
	return groups
}
