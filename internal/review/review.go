// Package review reads every contribution as the platform's registration
// review does. It is offline, and gives the same answer every time.
package review

import "github.com/thinkyeval/thinkyeval/internal/workspace"

// A Review is the answer for one kind.
type Review struct {
	Kind     string    `json:"kind"`
	Version  string    `json:"version"`
	Accepted bool      `json:"accepted"`
	Refusals []Finding `json:"refusals"`
	Warnings []Finding `json:"warnings"`
}

// A Finding is one refusal or warning of the review.
type Finding struct {
	Rule   string `json:"rule"`
	Tool   string `json:"tool"` // empty if it concerns the kind as a whole
	Reason string `json:"reason"`
	Fix    string `json:"fix,omitempty"`
	workspace.Position
}
