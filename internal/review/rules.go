package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

func (r *reviewer) checkReadable() {
	for _, problem := range r.kind.Unreadable {
		r.refuse(Unreadable, subject{at: problem.Position}, problem.Message, "Correct it; until then nothing of this kind runs.")
	}
	if r.kind.HookFailure != "" {
		r.refuse(HookFailed, r.kindAt(r.platform.Kinds[r.kind.Name].At), r.kind.HookFailure,
			"Run the hook by hand: it must print the contribution as JSON and exit with 0.")
	}
}

func (r *reviewer) checkDrift() {
	for _, drift := range r.kind.Drift {
		s := subject{drift.Tool, r.kind.Contribution.At}
		if i := slices.IndexFunc(r.kind.Contribution.Tools, func(t workspace.Tool) bool { return t.Name == drift.Tool }); i >= 0 {
			s.at = r.kind.Contribution.Tools[i].At
		}
		r.refuse(Drift, s, drift.Reason, "Serve the tool as it was reviewed, or change the contribution to what is served.")
	}
}

func (r *reviewer) checkKind() {
	c := &r.kind.Contribution
	if c.Kind == r.kind.Name {
		return
	}
	reason := fmt.Sprintf("it contributes under the kind %q, but its manager's Type is %q", c.Kind, r.kind.Name)
	if c.Kind == "" {
		reason = fmt.Sprintf("it names no kind, and its manager's Type is %q", r.kind.Name)
	}
	r.refuse(WrongKind, r.kindAt(c.At), reason, fmt.Sprintf("Set kind to %s, or rename the folder.", r.kind.Name))
}

func (r *reviewer) checkEffect(tool *workspace.Tool) {
	if r.kind.External {
		return
	}
	reviewed, listed := r.platform.ReviewList[tool.Name]
	valid := tool.Effect == workspace.Read || tool.Effect == workspace.Propose
	if !listed {
		effect := "read or propose"
		if valid {
			effect = string(tool.Effect)
		}
		r.refuse(NotReviewed, about(tool), "the tool is not on the platform's review list",
			fmt.Sprintf("Have the platform review it and add it to review_list in thinkyeval.yaml, as %s.", effect))
	}
	if valid && (!listed || tool.Effect == reviewed) {
		return
	}
	reason := fmt.Sprintf("it declares the effect %q", tool.Effect)
	if tool.Effect == "" {
		reason = "it declares no effect"
	}
	if listed {
		reason += fmt.Sprintf(", but the review list says %q", reviewed)
	} else {
		reason += ", but an effect is read or propose"
	}
	r.refuse(WrongEffect, about(tool), reason, fmt.Sprintf("Set effect to %s.", cmp.Or(reviewed, "read or propose")))
}

func (r *reviewer) checkShares() {
	for _, share := range r.kind.Contribution.Shares {
		if isSecret(r.kind, r.secrets[normalize(r.kind.Name)], share) {
			r.refuse(SecretShared, r.kindAt(r.kind.Contribution.SharesAt), fmt.Sprintf("shares names %q, a secret field of %s", share, r.kind.Name),
				"Take it out of shares; share an identifier by which a tool can find what it needs.")
		}
	}
}
