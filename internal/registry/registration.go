package registry

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/schema"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// A Registration is what a registrant says about one version of a tool.
type Registration struct {
	Name            string         `json:"name" jsonschema:"Unique, such as crm.get_customer."`
	DisplayName     string         `json:"display_name"`
	Description     string         `json:"description" jsonschema:"What the model reads to decide when to call the tool."`
	ParameterSchema workspace.JSON `json:"parameter_schema" jsonschema:"The JSON Schema of the arguments."`
	ReturnSchema    workspace.JSON `json:"return_schema" jsonschema:"The JSON Schema of the result."`
	EndpointURL     string         `json:"endpoint_url" jsonschema:"Where the arguments of a call are posted."`
	HealthURL       string         `json:"health_url,omitempty" jsonschema:"Where health checks go, if not to endpoint_url."`
	Auth            *Auth          `json:"auth_config,omitempty"`
	TrustLevel      Trust          `json:"trust_level,omitempty" jsonschema:"The least that an agent needs; standard if unset."`
	RateLimit       *RateLimit     `json:"rate_limit,omitempty"`
	Guide           string         `json:"guide,omitempty" jsonschema:"What the tool's kind is, in three to six sentences."`
	Asks            workspace.JSON `json:"asks,omitempty" jsonschema:"What a kind's asks file would hold."`
}

// Auth says how calls prove themselves to an endpoint.
type Auth struct {
	Type       AuthType `json:"type"`
	SecretName string   `json:"secret_name" jsonschema:"A secret that an admin has bound to the endpoint's host."`
}

// An AuthType is a way to add a secret to a call.
type AuthType string

// The three ways.
const (
	Bearer AuthType = "bearer"
	HMAC   AuthType = "hmac"
	APIKey AuthType = "api_key"
)

// A RateLimit caps the calls to a version, from all agents together.
type RateLimit struct {
	RequestsPerMinute int `json:"requests_per_minute"`
}

// Trust is how far an agent is trusted, or how far a tool needs it to be.
type Trust string

// The trust levels.
const (
	Low      Trust = "low"
	Standard Trust = "standard"
	Elevated Trust = "elevated"
)

// TrustLevels lists the levels, lowest first.
func TrustLevels() []Trust { return []Trust{Low, Standard, Elevated} }

// Reaches reports whether t is at least the level needed.
func (t Trust) Reaches(needed Trust) bool {
	return slices.Index(TrustLevels(), t) >= slices.Index(TrustLevels(), needed)
}

// The limits on what a request may hold, in bytes unless they count something else.
const (
	maxName              = 128
	maxTitle             = 256
	maxText              = 8 << 10
	maxURL               = 2 << 10
	maxSchema            = 64 << 10
	maxSchemaDepth       = 64
	maxAsks              = 256 << 10
	maxRequestsPerMinute = 10_000_000
)

// check fills in the defaults, and returns the first fault.
func (r *Registration) check() error {
	r.TrustLevel = cmp.Or(r.TrustLevel, Standard)
	return cmp.Or(
		checkName("name", r.Name),
		checkText("display_name", r.DisplayName, maxTitle),
		checkText("description", r.Description, maxText),
		checkSchema("parameter_schema", r.ParameterSchema),
		checkTakesObject("parameter_schema", r.ParameterSchema),
		checkSchema("return_schema", r.ReturnSchema),
		checkURL("endpoint_url", r.EndpointURL),
		r.checkHealthURL(),
		r.Auth.check(),
		checkOneOf("trust_level", r.TrustLevel, TrustLevels()...),
		r.RateLimit.check(),
		checkSize("guide", len(r.Guide), maxText),
		r.checkAsks(),
	)
}

func (r *Registration) checkHealthURL() error {
	if r.HealthURL == "" {
		return nil
	}
	return checkURL("health_url", r.HealthURL)
}

func (a *Auth) check() error {
	if a == nil {
		return nil
	}
	return cmp.Or(
		checkOneOf("auth_config.type", a.Type, Bearer, HMAC, APIKey),
		checkName("auth_config.secret_name", a.SecretName),
	)
}

func (l *RateLimit) check() error {
	if l != nil && (l.RequestsPerMinute < 1 || l.RequestsPerMinute > maxRequestsPerMinute) {
		return Invalid.At("rate_limit.requests_per_minute", "must be from 1 to %d; leave rate_limit out for no limit", maxRequestsPerMinute)
	}
	return nil
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z0-9][\w-]*(\.[\w-]+)*$`)
})

func checkName(field, name string) error {
	if err := checkText(field, name, maxName); err != nil {
		return err
	}
	if !namePattern().MatchString(name) {
		return Invalid.At(field, "%q must start with a letter or digit, and hold only letters, digits, _, - and single dots", name)
	}
	return nil
}

func checkText(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return Invalid.At(field, "is required")
	}
	return checkSize(field, len(text), limit)
}

func checkSize(field string, size, limit int) error {
	if size > limit {
		return Invalid.At(field, "is %d bytes, and the limit is %d", size, limit)
	}
	return nil
}

func checkOneOf[T ~string](field string, value T, valid ...T) error {
	if !slices.Contains(valid, value) {
		return Invalid.At(field, "must be one of %q", valid)
	}
	return nil
}

func checkSchema(field string, source workspace.JSON) error {
	if err := checkText(field, string(source), maxSchema); err != nil {
		return err
	}
	if source[0] != '{' {
		return Invalid.At(field, "must be a JSON Schema object")
	}
	if nestsDeeper(source, maxSchemaDepth) {
		return Invalid.At(field, "nests deeper than the limit of %d levels", maxSchemaDepth)
	}
	if err := schema.New(source).Err(); err != nil {
		return Invalid.At(field, "does not compile: %v", err)
	}
	return nil
}

// checkTakesObject refuses a schema that no call could fit, and for which a provider would refuse every turn that binds the tool.
func checkTakesObject(field string, source workspace.JSON) error {
	var root struct {
		Type string `json:"type"`
	}
	if json.Unmarshal(source, &root) == nil && root.Type != "" && root.Type != "object" {
		return Invalid.At(field, `must have the type "object", since a model's arguments are always one`)
	}
	return nil
}

func nestsDeeper(source workspace.JSON, limit int) bool {
	dec := jsontext.NewDecoder(bytes.NewReader(source))
	for dec.StackDepth() <= limit {
		if _, err := dec.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// checkURL never repeats the URL, which may hold a password.
func checkURL(field, address string) error {
	if err := checkText(field, address, maxURL); err != nil {
		return err
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return Invalid.At(field, "must be an http or https URL, such as https://crm.example.com/customer")
	case u.User != nil:
		return Invalid.At(field, "must not hold a user name or password")
	}
	return nil
}
