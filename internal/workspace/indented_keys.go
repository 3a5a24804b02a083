package workspace

import (
	"slices"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

var (
	// keysInMessages are looked for in an ask's own message. Pasted records often have an id, and losing one weakens no check.
	keysInMessages = slices.DeleteFunc(slices.Clone(document.Keys[Ask]()), func(key string) bool { return key == "id" })
	// keysInData are looked for in an ask's other texts. Those may hold files, in which words such as args and tags are common.
	keysInData = []string{"must_pick", "must_not_pick", "no_tools", "says", "never_says", "in_order", "exactly", "critical", "first_call", "min_pass_rate"}
	// keysInObjects are looked for among the keys of a result or a context, where critical and exactly may well be data.
	keysInObjects = slices.DeleteFunc(slices.Clone(keysInData), func(key string) bool { return key == "critical" || key == "exactly" })
)

// refuseIndentedKeys reports whether a key of an ask is indented so far that YAML has taken it for a part of the text or data above it,
// or an argument so little that it is taken for a key. The ask would otherwise load without that check.
func (c *askChecker) refuseIndentedKeys(ask *document.Node) bool {
	before := len(c.Problems)
	for i := range ask.Items {
		member, keys := &ask.Items[i], keysInData
		if document.SameKey(member.Key, "ask") || document.SameKey(member.Key, "system") {
			keys = keysInMessages
		}
		c.RefuseKeysInBlocks(member, keys)
		if document.SameKey(member.Key, "args") && member.Shape == document.Null && member.Text == "" && i+1 < len(ask.Items) && document.SameKey(ask.Items[i+1].Key, "id") {
			c.Errorf(member, "args is empty, so the id after it would name the ask; indent the id if it is an argument, or remove args")
		}
		if document.SameKey(member.Key, "results") || document.SameKey(member.Key, "panels") || document.SameKey(member.Key, "history") {
			c.refuseKeysInData(member, member.Key)
		}
	}
	return len(c.Problems) > before
}

func (c *askChecker) refuseKeysInData(n *document.Node, under string) {
	for i := range n.Items {
		if item := &n.Items[i]; n.Shape == document.Object && slices.Contains(keysInObjects, item.Key) {
			c.Errorf(item, "%s stands inside %s, where it checks nothing; indent it like the ask's other keys or, if it is data, write that data as a JSON text", item.Key, under)
		} else {
			c.refuseKeysInData(item, under)
		}
	}
}
