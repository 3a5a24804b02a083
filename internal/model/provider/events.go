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
	done      = "[DONE]"
	byteOrder = "\ufeff"
)

// A frame is what a library expects before and after the payload of an event.
type frame struct{ before, after string }

var (
	openaiFrame    = frame{"data: ", "\n"}
	anthropicFrame = frame{"event: message\ndata: ", "\n\n"}
)

// lenient are the options for reading what servers send.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

var lineBuffers = sync.Pool{New: func() any { return new([4096]byte) }}

// events stands between a response and the library that reads it. The libraries
// know only the usual form of server-sent events, set no limit on their size, and
// take a stream that was cut for one that ended. So events hands each event on in
// the usual form, and ends with io.ErrUnexpectedEOF, never with io.EOF. It reads
// no further ahead than it must, so the time of the latest read is that of the event.
type events struct {
	lines  *bufio.Scanner
	buffer *[4096]byte
	frame  frame

	afterCR bool   // the last line ended in CR, so an LF that follows is no line
	scanned int    // how much of the current line is known to hold no line end
	isError bool   // the current event is named "error"
	data    []byte // the payload of the current event
	valid   bool   // data is JSON or "[DONE]"
	stray   []byte // the start of whatever is no event
	seen    bool
	pending bytes.Buffer // what Read has yet to hand on
	failure error        // why Read has ended
}

func newEvents(body io.Reader, f frame) *events {
	e := &events{lines: bufio.NewScanner(body), buffer: lineBuffers.Get().(*[4096]byte), frame: f}
	e.lines.Buffer(e.buffer[:], model.MaxEventBytes)
	e.lines.Split(e.splitLine)
	return e
}

func (e *events) release() { lineBuffers.Put(e.buffer) }

// latest returns the payload of the event that the library has just read.
func (e *events) latest() []byte { return e.data }

func (e *events) Read(p []byte) (int, error) {
	if e.pending.Len() == 0 && e.failure == nil {
		e.failure = e.prepare()
	}
	if e.failure != nil {
		return 0, e.failure
	}
	return e.pending.Read(p)
}

// prepare puts the next event into e.pending.
func (e *events) prepare() error {
	e.data, e.isError, e.valid = e.data[:0], false, false
	switch err := e.next(); {
	case err != nil:
		return err
	case e.isError && string(e.data) != done:
		return newRefusal(inStream, nil, e.data)
	case !e.valid && !isJSON(e.data):
		return errGarbled
	}
	e.seen = true
	e.pending.WriteString(e.frame.before)
	payload := e.data
	// go-openai takes any chunk that starts like this for an error, even if the error is null.
	if bytes.HasPrefix(payload, []byte(`{"error":`)) {
		e.pending.WriteString("{ ")
		payload = payload[1:]
	}
	e.pending.Write(payload)
	e.pending.WriteString(e.frame.after)
	return nil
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
		return io.ErrUnexpectedEOF
	case len(e.stray) == 0:
		return errEmpty
	}
	return newRefusal(http.StatusOK, nil, e.stray)
}

// take takes one line, and reports whether it completes an event. A first line
// that is whole JSON does, since some servers leave out the blank line.
func (e *events) take(line []byte) bool {
	field, value, _ := bytes.Cut(line, []byte(":"))
	if e.seen && bytes.HasPrefix(line, []byte("{")) { // a gateway that fails in mid-stream may write its error bare
		field, value = []byte("data"), line
	}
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
		e.valid = string(value) == done || isJSON(value)
		return e.valid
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

func isJSON(text []byte) bool { return jsontext.Value(text).IsValid(lenient...) }
