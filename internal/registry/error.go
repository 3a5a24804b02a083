package registry

import (
	"fmt"
	"time"
)

// An Error is a request that cannot be met, told in words that are safe to show to whoever made it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty" jsonschema:"The field at fault, such as auth_config.type."`

	RetryAfter time.Duration `json:"-"` // when to try again, if that is known
}

func (e *Error) Error() string { return e.Message }

// A Code is the sort of an Error.
type Code string

// The codes.
const (
	Invalid         Code = "invalid"
	Unauthorized    Code = "unauthorized"
	Forbidden       Code = "forbidden"
	NotFound        Code = "not_found"
	WrongMethod     Code = "method_not_allowed"
	Conflict        Code = "conflict"
	TooLarge        Code = "too_large"
	RateLimited     Code = "rate_limited"
	Internal        Code = "internal"
	EndpointFailed  Code = "endpoint_failed"
	Unavailable     Code = "unavailable"
	EndpointTimeout Code = "endpoint_timeout"
)

// Errorf returns an Error of this Code that blames no field.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// At returns an Error of this Code about one field of a request.
func (c Code) At(field, format string, args ...any) *Error {
	return &Error{Code: c, Field: field, Message: field + ": " + fmt.Sprintf(format, args...)}
}
