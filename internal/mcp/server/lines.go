package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An output takes whole lines from the SDK and from validLines, one at a time. Closing it does nothing.
type output struct {
	mu sync.Mutex
	to io.Writer
}

func (o *output) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.to.Write(line)
}

func (*output) Close() error { return nil }

// validLines passes on the lines of in that are JSON-RPC, and answers each of
// the others with an error. The SDK would end the session at the first.
func validLines(in io.Reader, out *output) io.ReadCloser {
	sound, pass := io.Pipe()
	go func() {
		lines := bufio.NewScanner(in)
		lines.Buffer(nil, mcp.DefaultMaxLineLength)
		var err error
		for err == nil && lines.Scan() {
			switch line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))); {
			case len(line) == 0:
			case !json.Valid(line):
				err = refuseLine(out, jsonrpc.CodeParseError, "the line is not JSON; send one message a line")
			case !isMessage(line) && !isBatch(line):
				err = refuseLine(out, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
			default:
				_, err = fmt.Fprintf(pass, "%s\n", line)
			}
		}
		if lines.Err() != nil {
			err = fmt.Errorf("reading a line of at most %d MiB: %w", mcp.DefaultMaxLineLength>>20, lines.Err())
		}
		pass.CloseWithError(err)
	}()
	return sound
}

func refuseLine(out io.Writer, code int, why string) error {
	_, err := fmt.Fprintf(out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
	return err
}

func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
}

// isBatch reports whether line is a list that the SDK takes: requests, no two with one id.
func isBatch(line []byte) bool {
	var items []json.RawMessage
	_ = json.Unmarshal(line, &items) // anything but a list has no items
	ids := map[jsonrpc.ID]bool{}
	for _, item := range items {
		msg, _ := jsonrpc.DecodeMessage(item)
		if req, ok := msg.(*jsonrpc.Request); ok {
			ids[req.ID] = true
		}
	}
	return len(items) > 0 && len(ids) == len(items)
}
