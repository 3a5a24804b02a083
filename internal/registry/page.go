package registry

import "strconv"

// A Cursor asks for one page of a list.
type Cursor struct {
	After int64 // 0 for the first page
	Limit int
}

// A Page is part of a list, oldest first.
type Page[T any] struct {
	Data       []T    `json:"data"`
	NextCursor string `json:"next_cursor,omitempty" jsonschema:"Pass it as cursor for the next page. The last page has none."`
}

// paged returns one page of a query. Its first column is the seq
// that orders it, which scan does not see. Paging by seq, not by offset, means
// that a write between two pages neither repeats an item nor hides one.
func paged[T any](q querier, c Cursor, scan func(row) (T, error), query string, args ...any) (Page[T], error) {
	var seqs []int64
	items, err := all(q, func(r row) (T, error) {
		seqs = append(seqs, 0)
		return scan(numbered{r, &seqs[len(seqs)-1]})
	}, `SELECT * FROM (`+query+`) WHERE seq > ? ORDER BY seq LIMIT ?`, append(args, c.After, c.Limit+1)...)
	if len(items) <= c.Limit {
		return Page[T]{Data: items}, err
	}
	return Page[T]{items[:c.Limit], strconv.FormatInt(seqs[c.Limit-1], 10)}, nil
}

type numbered struct {
	row
	seq *int64
}

func (n numbered) Scan(dest ...any) error { return n.row.Scan(append([]any{n.seq}, dest...)...) }
