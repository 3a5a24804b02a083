package sqlitedb

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"

	jsonv1 "github.com/go-json-experiment/json/v1"
)

// A JSONColumn is a value that is kept in a column as JSON text.
type JSONColumn[T any] struct {
	value *T
}

// JSON makes value an argument of a statement, or a destination of Scan.
func JSON[T any](value *T) JSONColumn[T] { return JSONColumn[T]{value} }

// Value implements driver.Valuer.
func (c JSONColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

// Scan implements sql.Scanner. It decodes by the rules of encoding/json, with a faster implementation of them.
func (c JSONColumn[T]) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("want JSON text, have %T", column)
	}
	return jsonv1.Unmarshal([]byte(text), c.value)
}
