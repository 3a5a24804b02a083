package provider

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/model"
)

const (
	// eventMark stands before each payload, so that go-openai reads nothing into it.
	eventMark = ">"
	done      = "[DONE]"
	byteOrder = "\ufeff"
)

// lenient are the options for reading what servers send.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

var lineBuffers = sync.Pool{New: func() any { return new([4096]byte) }}

// events reads server-sent events in any legal form, and gives each on as one
// line. It reads no further ahead than it must, so the time of the latest read
// is the time of the event.
type events struct {
	lines   *bufio.Scanner
	buffer  *[4096]byte
	onEvent func()

	afterCR bool   // the last line ended in CR, so an LF that follows is no line
	scanned int    // how much of the current line is known to hold no line end
	isError bool   // the current event is named "error"
	data    []byte // of the current event
	stray   []byte // the start of whatever is no event
	seen    bool
	line    bytes.Buffer // what Read has yet to give on
}

func newEvents(body io.Reader, onEvent func()) *events {
	e := &events{lines: bufio.NewScanner(body), buffer: lineBuffers.Get().(*[4096]byte), onEvent: onEvent}
	e.lines.Buffer(e.buffer[:], model.MaxEventBytes)
	e.lines.Split(e.splitLine)
	return e
}

func (e *events) release() { lineBuffers.Put(e.buffer) }

func (e *events) Read(p []byte) (int, error) {
	if e.line.Len() == 0 {
		if err := e.next(); err != nil {
			return 0, err
		}
		e.onEvent()
		e.line.WriteString("data:" + eventMark)
		if e.isError && string(e.data) != done {
			e.data = asError(e.data)
		}
		e.line.Write(e.data)
		e.line.WriteByte('\n')
		e.data, e.isError, e.seen = e.data[:0], false, true
	}
	return e.line.Read(p)
}

// next reads one event into e.data.
func (e *events) next() error {
	for e.lines.Scan() {
		if e.take(bytes.TrimPrefix(e.lines.Bytes(), []byte(byteOrder))) {
			return nil
		}
		if len(e.data) > model.MaxEventBytes {
			return model.EventTooLarge
		}
	}
	switch err := e.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return model.EventTooLarge
	case err != nil:
		return err
	case len(e.data) > 0 && isJSON(e.data):
		return nil
	case e.seen || len(e.data) > 0:
		return io.EOF
	case len(e.stray) == 0:
		return errEmpty
	}
	return newRefusal(http.StatusOK, nil, e.stray)
}

// take takes one line, and reports whether it completes an event. A first line
// that is whole JSON does, since some servers leave out the blank line.
func (e *events) take(line []byte) bool {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "":
		if len(line) == 0 && len(e.data) == 0 {
			e.isError = false
		}
		return len(line) == 0 && len(e.data) > 0
	case "event":
		e.isError = string(value) == "error"
	case "data", "error": // llama.cpp has used a field of its own for errors
		e.isError = e.isError || string(field) == "error"
		if len(e.data) > 0 {
			e.data = append(append(e.data, ' '), value...)
			return false
		}
		e.data = append(e.data, value...)
		return string(value) == done || isJSON(value)
	case "id", "retry":
	default:
		e.stray = append(e.stray, line[:min(len(line), maxErrorBytes-len(e.stray))]...)
	}
	return false
}

// splitLine ends lines at LF, CRLF or CR, without waiting to see what follows a CR.
func (e *events) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if e.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	for i := max(start, e.scanned); i < len(data); i++ {
		if c := data[i]; c == '\n' || c == '\r' {
			e.afterCR, e.scanned = c == '\r', 0
			return i + 1, data[start:i], nil
		}
	}
	if atEOF && len(data) > start {
		e.scanned = 0
		return len(data), data[start:], nil
	}
	e.scanned = len(data)
	return 0, nil, nil
}

// asError puts the payload of an error event where both dialects look for errors.
func asError(payload []byte) []byte {
	value := appendString(nil, string(payload))
	if isJSON(payload) && payload[0] == '{' {
		value = payload
	}
	return append(append([]byte(`{"type":"error","error":`), value...), '}')
}

func isJSON(text []byte) bool { return jsontext.Value(text).IsValid(lenient...) }
