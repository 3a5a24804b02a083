package document

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseJSON reads one JSON value from UTF-8 text, whatever the file is called.
func ParseJSON(file string, data []byte) (*Node, error) {
	values, err := ParseJSONLines(file, data)
	switch {
	case err != nil:
		return nil, err
	case values.Shape == Null:
		return values, nil
	case len(values.Items) > 1:
		return nil, problemAt(file, int(values.Items[1].Line), "not valid JSON: a second value follows the first")
	}
	return &values.Items[0], nil
}

// ParseJSONLines reads a run of values as a List.
func ParseJSONLines(file string, data []byte) (*Node, error) {
	p := jsonParser{file: file, data: data, line: 1, tokens: jsontext.NewDecoder(bytes.NewBuffer(data))}
	for {
		n, err := p.value()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		p.open = append(p.open, n)
	}
	if len(p.open) == 0 {
		return &Node{}, nil
	}
	return &Node{Shape: List, Line: 1, Items: p.open}, nil
}

type jsonParser struct {
	file    string
	data    []byte
	tokens  *jsontext.Decoder
	open    []Node // the items so far of every unfinished List and Object
	counted int    // how much of data has gone into line
	line    int
}

func (p *jsonParser) lineAt(offset int64) int {
	if end := min(int(offset), len(p.data)); end > p.counted {
		p.line += bytes.Count(p.data[p.counted:end], []byte("\n"))
		p.counted = end
	}
	return p.line
}

func (p *jsonParser) value() (Node, error) {
	token, err := p.tokens.ReadToken()
	if err != nil {
		return Node{}, p.explain(err)
	}
	n := Node{Line: int32(p.lineAt(p.tokens.InputOffset()))}
	switch token.Kind() {
	case '"':
		n.Shape, n.Text = String, token.String()
	case '0':
		n.Shape, n.Text = Number, token.String()
	case 't', 'f':
		n.Shape, n.Text = Bool, token.String()
	case '[':
		n.Shape = List
		n.Items, err = p.items(']')
	case '{':
		n.Shape = Object
		n.Items, err = p.items('}')
	}
	return n, err
}

func (p *jsonParser) items(closer jsontext.Kind) ([]Node, error) {
	if p.tokens.StackDepth() > MaxDepth {
		return nil, tooDeep(p.file, p.line)
	}
	start := len(p.open)
	for p.tokens.PeekKind() != closer {
		n, err := p.value()
		if err == nil && closer == '}' {
			key := n
			n, err = p.value()
			n.Key, n.Line = key.Text, key.Line
		}
		if err != nil {
			return nil, err
		}
		p.open = append(p.open, n)
	}
	items := slices.Clone(p.open[start:])
	p.open = p.open[:start]
	_, err := p.tokens.ReadToken()
	return items, p.explain(err)
}

func (p *jsonParser) explain(err error) error {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return err
	}
	line := p.lineAt(syntax.ByteOffset)
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return givenTwice(p.file, line, syntax.JSONPointer.LastToken())
	}
	rest := p.data[min(int(syntax.ByteOffset), len(p.data)):]
	for _, cause := range [][2]string{
		{",", "a comma too many"},
		{fence, removeFence},
		{"//", "it allows no comments"},
		{"/*", "it allows no comments"},
		{"NaN", "it has no NaN; write a number or null"},
		{"Infinity", "it has no Infinity; write a number or null"},
	} {
		if bytes.HasPrefix(rest, []byte(cause[0])) {
			return problemAt(p.file, line, "not valid JSON: %s", cause[1])
		}
	}
	return problemAt(p.file, line, "not valid JSON: %v", syntax.Err)
}

func givenTwice(file string, line int, key string) error {
	return problemAt(file, line, "duplicate key %.100q", key)
}
