package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/thinkyeval/thinkyeval/internal/registry"
)

// A Client talks to a running server.
type Client struct {
	URL   string // such as http://127.0.0.1:8720
	Token string
}

// clientTimeout outlasts any call that a server is likely to wait for.
const clientTimeout = 5 * time.Minute

// Path fills the %s in a route with names, each escaped.
func Path(route string, names ...string) string {
	for _, name := range names {
		// Dots are escaped too, lest a name such as ".." lead to another route.
		route = strings.Replace(route, "%s", strings.ReplaceAll(url.PathEscape(name), ".", "%2E"), 1)
	}
	return route
}

// Send makes one request, with in as its JSON body unless that is nil. A refusal is a *registry.Error.
func Send[Out any](ctx context.Context, c Client, method, path string, in any) (out Out, err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return out, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	req.Header.Set("Content-Type", "application/json")
	// A redirect could take the token, or a secret in the body, somewhere else.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := (&http.Client{Timeout: clientTimeout, CheckRedirect: stay}).Do(req)
	if err != nil {
		return out, fmt.Errorf("no answer from thinkyeval serve: %w", err)
	}
	defer resp.Body.Close()
	err = readAnswer(resp, &out)
	return out, err
}

func readAnswer[Out any](resp *http.Response, out *Out) error {
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode == noContent {
		return err
	}
	if resp.StatusCode/100 == 2 && json.Unmarshal(body, out) == nil {
		return nil
	}
	var failure Failure
	if json.Unmarshal(body, &failure) == nil && failure.Error != nil {
		return failure.Error
	}
	return fmt.Errorf("%s answered %s, and not as thinkyeval serve does", resp.Request.URL.Host, resp.Status)
}

// List reads every page of a list. Its path may carry a query.
func List[T any](ctx context.Context, c Client, path string) ([]T, error) {
	path, filter, _ := strings.Cut(path, "?")
	query, err := url.ParseQuery(filter)
	if err != nil {
		return nil, err
	}
	query.Set("limit", strconv.Itoa(maxLimit))
	items := []T{}
	for {
		p, err := Send[registry.Page[T]](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
		if items = append(items, p.Data...); err != nil || p.NextCursor == "" {
			return items, err
		}
		query.Set("cursor", p.NextCursor)
	}
}
