package document

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// How many findings are listed for one file.
const (
	maxProblems = 50
	maxWarnings = 200
)

// A Decoder fills values from one file's Nodes, and gathers all that is wrong with them.
type Decoder struct {
	File     string
	Problems []Problem
	Warnings []Problem
}

// An Unmarshaler is a type that files write in a form of its own.
type Unmarshaler interface {
	UnmarshalNode(d *Decoder, n *Node)
}

// An Enum is a string type with a fixed set of values.
type Enum interface {
	Values() []string
}

// At returns where n is.
func (d *Decoder) At(n *Node) Position { return Position{d.File, int(n.Line)} }

// Full reports whether further Problems would go unlisted.
func (d *Decoder) Full() bool { return len(d.Problems) > maxProblems }

// Errorf records a Problem at n.
func (d *Decoder) Errorf(n *Node, format string, args ...any) {
	if len(d.Problems) == maxProblems {
		d.Problems = append(d.Problems, problemAt(d.File, 0, "has more problems; only the first %d are listed", maxProblems))
	}
	if !d.Full() {
		d.Problems = append(d.Problems, problemAt(d.File, int(n.Line), format, args...))
	}
}

// Warnf records a warning at n, once for each message.
func (d *Decoder) Warnf(n *Node, format string, args ...any) {
	warning := problemAt(d.File, int(n.Line), format, args...)
	same := func(p Problem) bool { return p.Message == warning.Message }
	if len(d.Warnings) < maxWarnings && !slices.ContainsFunc(d.Warnings, same) {
		d.Warnings = append(d.Warnings, warning)
	}
}

// Expected records that n is not the sort of value that belongs there.
func (d *Decoder) Expected(n *Node, want string) {
	message := fmt.Sprintf("expected %s, found %s", want, n.describe())
	if n.Key != "" {
		message = fmt.Sprintf("%.100s: %s", n.Key, message)
	}
	d.Errorf(n, "%s", message)
}

// Decode fills target from n, and reports whether it met no Problem.
//
// A struct's keys are its json tags, in any spelling that SameKey allows, and a key with no value
// is as good as absent. A Position field called At gets the struct's place, and one called XAt
// that of field X. Texts are made Tidy. A json.RawMessage gets the value as it was written.
func Decode[T any](d *Decoder, n *Node, target *T) bool {
	before := len(d.Problems)
	d.decode(n, reflect.ValueOf(target).Elem())
	return len(d.Problems) == before && !d.Full()
}

func (d *Decoder) decode(n *Node, v reflect.Value) {
	if d.Full() {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *Node:
		*target = *n
	case *json.RawMessage:
		*target = n.AppendJSON(nil)
	case Unmarshaler:
		target.UnmarshalNode(d, n)
	case Enum:
		d.decodeEnum(n, v, target.Values())
	default:
		d.decodeKind(n, v)
	}
}

func (d *Decoder) decodeKind(n *Node, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem())
	case reflect.Struct:
		d.decodeStruct(n, v)
	case reflect.Map:
		d.decodeMap(n, v)
	case reflect.Slice:
		d.decodeSlice(n, v)
	case reflect.Bool:
		d.decodeBool(n, v)
	case reflect.Int, reflect.Float64:
		d.decodeNumber(n, v)
	default:
		d.decodeText(n, v)
	}
}

func (d *Decoder) decodeText(n *Node, v reflect.Value) {
	switch n.Shape {
	case Null:
		d.Expected(n, `a text (in quotes, if it starts with "#")`)
	case List:
		d.Expected(n, "a text")
	case Object:
		d.Expected(n, `a text (in quotes, if it holds ": " or starts with "{")`)
	default:
		v.SetString(Tidy(n.Text))
	}
	if n.cut && strings.Contains(n.Text, " ") {
		d.Warnf(n, cutShort, n.Text)
	}
}

const cutShort = "YAML reads what follows %.60q as a comment; put the text in quotes if the # is part of it, or else put a space after the #"

// RefuseCut records a Problem for each text under n that YAML may have cut short at a #. Decode only warns of those.
func (d *Decoder) RefuseCut(n *Node) {
	if n.cut && n.Shape == String {
		d.Errorf(n, cutShort, n.Text)
	}
	for i := range n.Items {
		d.RefuseCut(&n.Items[i])
	}
}

func (d *Decoder) decodeEnum(n *Node, v reflect.Value, values []string) {
	i := slices.IndexFunc(values, func(value string) bool { return SameKey(value, Tidy(n.Text)) })
	if i < 0 {
		d.Expected(n, "one of "+strings.Join(values, ", "))
		return
	}
	v.SetString(values[i])
}

func (d *Decoder) decodeBool(n *Node, v reflect.Value) {
	switch strings.ToLower(Tidy(n.Text)) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		d.Expected(n, "true or false")
	}
}

func (d *Decoder) decodeNumber(n *Node, v reflect.Value) {
	number, err := strconv.ParseFloat(jsonNumber(Tidy(n.Text)), 64)
	switch {
	case err != nil:
		d.Expected(n, "a number")
	case v.Kind() == reflect.Float64:
		v.SetFloat(number)
	case number != math.Trunc(number) || math.Abs(number) > math.MaxInt32:
		d.Expected(n, "a whole number of at most 2147483647")
	default:
		v.SetInt(int64(number))
	}
}

func (d *Decoder) decodeSlice(n *Node, v reflect.Value) {
	items := n.Items
	if n.Shape != List {
		item := v.Type().Elem()
		hasOwnForm := reflect.PointerTo(item).Implements(reflect.TypeFor[Unmarshaler]())
		if !hasOwnForm && (item.Kind() == reflect.Struct || item.Kind() == reflect.Pointer) {
			d.Expected(n, "a list")
			return
		}
		items = []Node{*n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i := range items {
		d.decode(&items[i], v.Index(i))
	}
}

func (d *Decoder) decodeMap(n *Node, v reflect.Value) {
	if n.Shape != Object {
		d.Expected(n, "names with values")
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Items)))
	for i := range n.Items {
		value := reflect.New(v.Type().Elem()).Elem()
		d.decode(&n.Items[i], value)
		v.SetMapIndex(reflect.ValueOf(n.Items[i].Key), value)
	}
}

func (d *Decoder) decodeStruct(n *Node, v reflect.Value) {
	l := layoutOf(v.Type())
	if n.Shape != Object {
		d.Expected(n, "keys such as "+strings.Join(l.keys[:min(len(l.keys), 3)], ", "))
		return
	}
	d.place(n, v, l.at)
	var given uint64 // a bit for each field
	for i := range n.Items {
		member := &n.Items[i]
		f, known := l.field(member.Key)
		switch {
		case member.Key == "$schema" || d.Full(): // $schema is there for editors
		case !known:
			d.Errorf(member, "%s", Unknown("key", member.Key, l.keys))
		case given&(1<<f.index) != 0:
			first := slices.IndexFunc(n.Items, func(other Node) bool { same, ok := l.field(other.Key); return ok && same.index == f.index })
			d.Errorf(member, "duplicate key %q: it is another spelling of %q", member.Key, n.Items[first].Key)
		default:
			if given |= 1 << f.index; member.Shape != Null {
				d.place(member, v, f.at)
				d.decode(member, v.Field(f.index))
			}
		}
	}
}

func (d *Decoder) place(n *Node, v reflect.Value, field []int) {
	if field != nil {
		*v.FieldByIndex(field).Addr().Interface().(*Position) = d.At(n)
	}
}
