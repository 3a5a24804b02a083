package provider

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/thinkyeval/thinkyeval/internal/secret"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

const (
	dialTimeout = 5 * time.Second // and as long again for TLS
	idleTimeout = 90 * time.Second
	writeBuffer = 32 << 10 // most requests then leave in one write
)

// A host is where requests go, and the credentials that they carry.
type host struct {
	baseURL   string // without its query, so it is safe to show
	query     string
	header    http.Header
	keyEnv    string
	secrets   secret.Set
	transport http.RoundTripper // used bare, so no redirect is followed
	drainTime time.Duration     // how long the end of a response is awaited, to keep its connection
	liveness  liveness

	// hangsUp is set once the server is known to be llama.cpp, which offers to keep
	// a connection and then closes it after the stream, just as it is used again.
	hangsUp atomic.Bool
	// finishes is set once a reply has had a finish reason. From then on, one without it was cut.
	finishes atomic.Bool
}

func newHost(cfg workspace.Model, concurrency int) (*host, error) {
	h := &host{
		header:    http.Header{"User-Agent": {"thinkyeval"}},
		keyEnv:    cfg.APIKeyEnv,
		drainTime: 50 * time.Millisecond,
		transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSHandshakeTimeout: dialTimeout,
			IdleConnTimeout:     idleTimeout,
			MaxIdleConnsPerHost: concurrency, // or handshakes would come between requests
			DisableCompression:  true,        // a compressor holds words back
			WriteBufferSize:     writeBuffer,
			ForceAttemptHTTP2:   true,
			// Pings find a dead connection, which every retry would otherwise share.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		},
	}
	h.liveness.alive.Store(cfg.Limits.StallSeconds > 0)
	if err := h.setURL(cfg.BaseURL); err != nil {
		return nil, err
	}
	return h, h.setHeaders(cfg)
}

// setURL never quotes the URL in an error, since a mistaken one may hold a key.
func (h *host) setURL(base string) error {
	u, err := url.Parse(strings.TrimSpace(base))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return errors.New("base_url must be an http or https URL, such as https://api.openai.com/v1")
	case u.User != nil:
		return errors.New("base_url holds a user name or password; use api_key_env or headers_env")
	}
	for name, values := range u.Query() {
		if namesSecret(name) {
			h.secrets.Add(values[0])
		}
	}
	h.query = u.RawQuery
	path := strings.TrimRight(u.EscapedPath(), "/")
	for _, route := range []string{"/chat/completions", "/responses", "/messages"} {
		path = strings.TrimSuffix(path, route)
	}
	h.baseURL = u.Scheme + "://" + u.Host + path
	return nil
}

func (h *host) setHeaders(cfg workspace.Model) error {
	for _, name := range slices.Sorted(maps.Keys(cfg.Headers)) {
		h.header.Set(name, cfg.Headers[name])
		if namesSecret(name) {
			h.secrets.Add(cfg.Headers[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.HeadersEnv)) {
		if err := h.setFromEnv(name, "", "headers_env", cfg.HeadersEnv[name]); err != nil {
			return err
		}
	}
	if cfg.APIKeyEnv != "" {
		name, scheme := keyHeader(cfg)
		if err := h.setFromEnv(name, scheme, "api_key_env", cfg.APIKeyEnv); err != nil {
			return err
		}
	}
	return checkHeader(h.header)
}

// keyHeader returns the header that carries the key, and what stands before the key in it.
func keyHeader(cfg workspace.Model) (name, scheme string) {
	messages := cfg.API == workspace.APIMessages
	switch {
	case messages && cfg.KeyHeader == "":
		return "X-Api-Key", ""
	case cfg.KeyHeader == "", messages && strings.EqualFold(cfg.KeyHeader, "Authorization"):
		return "Authorization", "Bearer "
	}
	return cfg.KeyHeader, ""
}

func (h *host) setFromEnv(header, scheme, setting, variable string) error {
	if strings.ContainsFunc(variable, func(r rune) bool { return r != '_' && !alphanumeric(r) }) {
		return fmt.Errorf("%s must be the name of an environment variable, such as OPENAI_API_KEY, not its value", setting)
	}
	value, set := os.LookupEnv(variable)
	value = strings.TrimSpace(value)
	switch {
	case !set && len(variable) > 30 && variable != strings.ToUpper(variable):
		return fmt.Errorf("%s looks like a key; it must be the name of an environment variable", setting)
	case !set:
		return fmt.Errorf("the environment variable %s (%s) is not set", variable, setting)
	case value == "":
		return fmt.Errorf("the environment variable %s (%s) is empty", variable, setting)
	}
	h.header.Set(header, scheme+value)
	h.secrets.Add(value)
	return nil
}

func checkHeader(header http.Header) error {
	for name, values := range header {
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("-_.", r) }) {
			return errors.New("a header's name may hold only letters, digits, hyphens, underscores and dots")
		}
		if strings.ContainsFunc(values[0], unicode.IsControl) {
			return fmt.Errorf("the value for the header %s holds a line break or another control character", name)
		}
	}
	return nil
}

func alphanumeric(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// namesSecret adds the names that Azure gives to keys in a URL.
func namesSecret(name string) bool {
	return secret.Named(name) || containsAny(strings.ToLower(name), "sig", "code")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
