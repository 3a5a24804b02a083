package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/thinkyeval/thinkyeval/internal/document"
)

// A Slip is a key that seems meant to constrain values and does not, since JSON Schema passes over keys that it does not know.
type Slip struct {
	Path        []string // the keys and indexes that lead to it
	Reason, Fix string
}

var (
	// constraints are the keywords whose misspelling turns a check off.
	constraints = strings.Fields(`type enum const format pattern required properties items $ref allOf anyOf oneOf
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems
		prefixItems additionalItems unevaluatedItems contains minContains maxContains minProperties maxProperties
		additionalProperties patternProperties unevaluatedProperties propertyNames dependencies dependentRequired dependentSchemas`)
	// otherNames are what other validators call some of them.
	otherNames = map[string]string{
		"min": "minimum", "max": "maximum", "minValue": "minimum", "maxValue": "maximum", "minLen": "minLength", "maxLen": "maxLength",
		"exclusiveMin": "exclusiveMinimum", "exclusiveMax": "exclusiveMaximum", "regex": "pattern", "regexp": "pattern",
		"props": "properties", "property": "properties", "additionalProps": "additionalProperties", "additionalProperty": "additionalProperties",
	}
	// remarks are keys that constrain nothing, though they may hold what looks like a schema or be near a constraint's name.
	remarks = strings.Fields("default example examples contentSchema discriminator xml cost $defs")

	holdSchemas      = strings.Fields("items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else")
	holdNamedSchemas = strings.Fields("properties patternProperties $defs definitions dependentSchemas dependencies")
	withoutGaps      = strings.NewReplacer("_", "", "-", "", " ", "")
	typeNames        = strings.Fields("string number integer boolean array object null")
)

// Slips finds the near misses of constraining keywords in a schema, and the properties that are not under
// properties. Any other unknown key is taken for a vendor's, and what it holds is looked at only if a $ref points there.
func Slips(source []byte) []Slip {
	var root any
	_ = json.Unmarshal(source, &root) // what is no JSON has no keys
	f := slipFinder{source: string(source), root: root, followed: map[string]bool{}}
	f.search(root, nil)
	return f.slips
}

type slipFinder struct {
	source   string
	root     any
	followed map[string]bool // by $ref
	slips    []Slip
}

// maxSlips bounds the findings, and the work, for one schema.
const maxSlips = 20

func (f *slipFinder) search(value any, path []string) {
	if list, ok := value.([]any); ok {
		for i, item := range list {
			f.search(item, append(path, strconv.Itoa(i)))
		}
	}
	n := asNode(value)
	for _, key := range slices.Sorted(maps.Keys(n)) {
		switch {
		case len(f.slips) >= maxSlips:
			return
		case key == "$ref":
			f.follow(n.text(key))
		case slices.Contains(holdSchemas, key):
			f.search(n[key], append(path, key))
		case slices.Contains(holdNamedSchemas, key):
			f.searchNamed(asNode(n[key]), append(path, key))
		case !slices.Contains(constraints, key) && !slices.Contains(remarks, key) && !strings.HasPrefix(strings.ToLower(key), "x-"):
			f.checkUnknown(n[key], append(path, key))
		}
	}
}

// follow searches what a $ref points at, if that lies under a key which search passes over, such as OpenAPI's components.
func (f *slipFinder) follow(ref string) {
	pointer, local := strings.CutPrefix(ref, "#/")
	path := strings.Split(pointer, "/")
	if !local || f.followed[ref] || slices.Contains(holdSchemas, path[0]) || slices.Contains(holdNamedSchemas, path[0]) {
		return
	}
	target := f.root
	for _, key := range path {
		target = asNode(target)[key]
	}
	f.followed[ref] = true
	f.search(target, path)
}

func (f *slipFinder) searchNamed(byName node, path []string) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if name == "additionalProperties" && byName[name] == false && path[len(path)-1] == "properties" {
			f.add(append(path, name), "additionalProperties is under properties, where it names a property and checks nothing", "Move it out, beside properties.")
		}
		f.search(byName[name], append(path, name))
	}
}

// checkUnknown looks at the key at the end of path, which is no keyword that constrains.
func (f *slipFinder) checkUnknown(value any, path []string) {
	key := path[len(path)-1]
	const orMark = ` If it is a key of your own, start its name with "x-".`
	if _, isText := value.(string); isText && (key == "description" || key == "title") { // the usual case, which needs no search
		return
	}
	if keyword := meant(key); keyword != "" {
		f.add(path, fmt.Sprintf("%.100q is no keyword of JSON Schema, so it checks nothing", key), "Write "+keyword+"."+orMark)
	} else if looksLikeSchema(asNode(value)) && !strings.Contains(f.source, fragment(path)) { // unless a $ref points at it
		f.add(path, fmt.Sprintf("%.100q looks like a property but is not under properties, so it checks nothing", key), "Move it under properties."+orMark)
	}
}

func (f *slipFinder) add(path []string, reason, fix string) {
	f.slips = append(f.slips, Slip{slices.Clone(path), reason, fix})
}

// meant returns the constraint of which key is a near miss, or "".
func meant(key string) string {
	for name, keyword := range otherNames {
		if document.SameKey(key, name) {
			return keyword
		}
	}
	bare := withoutGaps.Replace(key)
	if i := slices.IndexFunc(constraints, func(keyword string) bool { return document.OneSlipFrom(bare, keyword) }); i >= 0 {
		return constraints[i]
	}
	const long = 10 // a keyword of this length is still plain to see through two slips
	if nearest := document.Nearest(bare, constraints); len(nearest) >= long && len(bare) <= len(nearest)+2 &&
		levenshtein.ComputeDistance(strings.ToLower(bare), strings.ToLower(nearest)) <= 2 {
		return nearest
	}
	return ""
}

func looksLikeSchema(n node) bool {
	return slices.Contains(typeNames, n.kind()) || n.text("$ref") != "" || n.list("enum") != nil || n.list("anyOf") != nil || n.list("oneOf") != nil
}
