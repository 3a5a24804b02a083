package trial

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/runner"
	"github.com/thinkyeval/thinkyeval/internal/turn"
	"github.com/thinkyeval/thinkyeval/internal/versions"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// digests works out the identities of one side's trials. It digests the texts
// themselves, and never a Version, so that no edit can go unnoticed.
type digests struct {
	model    string
	known    sync.Map      // of each *turn.Tool and *turn.Kind so far
	findable func() string // of all that a search could find
}

func newDigests(c *turn.Catalog, e *endpoint.Endpoint) *digests {
	d := &digests{model: versions.OfModel(e.Config).Digest() + versions.Revision}
	d.findable = sync.OnceValue(func() string {
		var tools []string
		for _, k := range c.Kinds {
			for _, t := range k.Tools {
				tools = append(tools, d.ofTool(t))
			}
		}
		return hash(tools...)
	})
	return d
}

// identify returns a trial's identity: a digest of what the model sees, of the model,
// and of what is expected. Ids, tags, order, prices, floors and margins are no part of it.
func (d *digests) identify(built builtTurn, ask *Ask, t *runner.Trial, how Scoring) string {
	parts := []string{d.model, built.digest, ask.Digest, strconv.FormatBool(how.IgnoreArgs), strconv.FormatBool(how.IgnoreIntent), strings.Join(how.AnyOwn, " ")}
	if len(how.Results) > 0 {
		parts = append(parts, workspace.Digest(how.Results))
	}
	if how.Excuse.Flaws > 0 {
		parts = append(parts, strconv.Itoa(int(how.Excuse.Flaws)), strings.Join(how.Excuse.Tools, " "), strings.Join(how.Excuse.Args, " "))
	}
	parts = append(parts, t.Rubric.Takers...)
	mustSearch := slices.ContainsFunc(t.Rubric.Ask.MustPick, func(pick workspace.Pick) bool {
		return pick.Has(workspace.SearchTool) || !slices.ContainsFunc(pick.Tools, built.Offers)
	})
	if mustSearch {
		parts = append(parts, d.findable())
	}
	return hash(parts...)
}

// ofTurn digests a turn's first request, and what its tools would answer.
func (d *digests) ofTurn(t *turn.Turn) string {
	parts := []string{t.System, t.Scene.Owner, d.ofAnswers(t.Side.Catalog.Kind(t.Scene.Owner)), strings.Join(slices.Sorted(slices.Values(t.Scene.Hidden)), " ")}
	for _, tool := range t.Tools {
		parts = append(parts, d.ofTool(tool))
	}
	for _, intent := range t.Intents {
		parts = append(parts, intent.Spec.Name, intent.Spec.Description, t.IntentKind(intent.Name))
	}
	return hash(parts...)
}

func (d *digests) ofTool(t *turn.Tool) string {
	if digest, ok := d.known.Load(t); ok {
		return digest.(string)
	}
	parts := []string{t.Spec.Name, t.Spec.Description, string(t.Spec.Schema), d.ofAnswers(t.Kind), strconv.FormatBool(t.ReturnsProfile)}
	for _, as := range t.CountsAs {
		parts = append(parts, as.Name, as.Kind, strconv.FormatBool(as.Propose))
	}
	digest := hash(parts...)
	d.known.Store(t, digest)
	return digest
}

// ofAnswers digests all that a kind's tools answer with. The kind may be nil.
func (d *digests) ofAnswers(k *turn.Kind) string {
	if k == nil {
		return ""
	}
	if digest, ok := d.known.Load(k); ok {
		return digest.(string)
	}
	parts := []string{k.Profile}
	if len(k.Results) > 0 {
		parts = append(parts, workspace.Digest(k.Results))
	}
	for _, t := range k.Contribution.Tools {
		parts = append(parts, string(t.OutputSchema))
	}
	digest := hash(parts...)
	d.known.Store(k, digest)
	return digest
}

func hash(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part) + 8
	}
	text := make([]byte, 0, size)
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:10])
}
