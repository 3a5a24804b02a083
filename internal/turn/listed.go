package turn

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// listedIn returns the words of a search's result that may be its hits. No format is agreed for it, so it reads both JSON and
// plain text. It leaves out a name that is only mentioned: in an error, in a hit's description, or in an echo of the call's args.
func (t *Turn) listedIn(args, result string) (names []string) {
	texts, isJSON := stringsIn(result)
	if isJSON {
		result = strings.Join(texts, "\n")
	}
	isTool := func(word string) bool { return t.Tool(word) != nil }
	asked := namesIn(args)
	for line := range strings.Lines(result) {
		words := slices.DeleteFunc(namesIn(line), func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) })
		leading := slices.IndexFunc(append(words, ""), func(word string) bool { return !isTool(word) })
		if leading > 0 {
			names = append(names, words[:leading]...)
		} else if !isJSON {
			names = append(names, slices.DeleteFunc(words, func(word string) bool { return slices.Contains(asked, word) })...)
		}
	}
	return names
}

// stringsIn returns the keys and strings of some JSON values, but for those under a key named query or error. It reports whether the text is JSON.
func stringsIn(text string) (found []string, ok bool) {
	dec := jsontext.NewDecoder(strings.NewReader(text))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return found, errors.Is(err, io.EOF)
		}
		if token.Kind() == '"' {
			if text := token.String(); !slices.ContainsFunc(slices.Collect(dec.StackPointer().Tokens()), holdsNoHit) {
				found = append(found, text)
			}
		}
	}
}

func holdsNoHit(key string) bool {
	return strings.EqualFold(key, "query") || strings.EqualFold(key, "error")
}
