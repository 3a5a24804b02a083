package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/thinkyeval/thinkyeval/internal/document"
	"github.com/thinkyeval/thinkyeval/internal/registry"
)

const (
	maxBody      = 1 << 20
	defaultLimit = 50
	maxLimit     = 1000
)

// readBody decodes a request's body. An empty one sets no field.
func readBody[T any](w http.ResponseWriter, r *http.Request, into *T) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return registry.TooLarge.Errorf("the body is larger than the limit of 1 MiB")
	}
	if err == nil {
		body, err = document.UTF8("body", body)
	}
	if err != nil {
		return registry.Invalid.Errorf("the body cannot be read: %v", err)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	return decode(body, into)
}

// decode refuses an unknown or repeated key. Its errors name the field and never repeat its value, which may be a secret.
func decode[T any](body []byte, into *T) error {
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return registry.Invalid.At(fieldOf(syntax.JSONPointer), "is given twice")
		}
		return registry.Invalid.Errorf("the body is not valid JSON at byte %d", syntax.ByteOffset)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, json.ErrUnknownName):
		return registry.Invalid.At(fieldOf(wrong.JSONPointer), "%s", document.Unknown("field", wrong.JSONPointer.LastToken(), fieldsOf(wrong.GoType)))
	case wrong.JSONPointer == "":
		return registry.Invalid.Errorf("the body must be a JSON object")
	}
	return registry.Invalid.At(fieldOf(wrong.JSONPointer), "must be %s", shapeOf(wrong.GoType))
}

func fieldOf(p jsontext.Pointer) string { return strings.Join(slices.Collect(p.Tokens()), ".") }

func fieldsOf(t reflect.Type) (names []string) {
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Int:
		return "a whole number"
	default:
		return "an object"
	}
}

// number reads a whole number from a query or a path, or 0 if there is none.
func number(field, text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, registry.Invalid.At(field, "must be a whole number from 1 up")
	}
	return n, nil
}

// page makes a handler of a function that lists.
func page[T any](list func(*request, registry.Cursor) (registry.Page[T], error)) func(*request, none) (registry.Page[T], error) {
	return func(r *request, _ none) (p registry.Page[T], err error) {
		limit, err := number("limit", r.URL.Query().Get("limit"))
		if err != nil || limit > maxLimit {
			return p, registry.Invalid.At("limit", "must be from 1 to %d", maxLimit)
		}
		after, err := number("cursor", r.URL.Query().Get("cursor"))
		if err != nil {
			return p, registry.Invalid.At("cursor", "must be the next_cursor of an earlier page")
		}
		if limit == 0 {
			limit = defaultLimit
		}
		return list(r, registry.Cursor{After: int64(after), Limit: limit})
	}
}
