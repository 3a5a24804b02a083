package schema

import (
	"errors"
	"net/mail"
	"net/url"
	"regexp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// ownFormats are the standard formats that the validator lacks, or takes too much for.
var ownFormats = map[string]func(string) bool{
	"email": isEmail, "idn-email": isEmail, "uri": isURI, "iri": isURI,
	"idn-hostname": regexp.MustCompile(`^[\pL\pM\pN.-]+$`).MatchString,
}

func format(name string, fits func(string) bool) *jsonschema.Format {
	return &jsonschema.Format{Name: name, Validate: func(value any) error {
		if text, ok := value.(string); ok && !fits(text) {
			return errors.New("it is not written as one")
		}
		return nil
	}}
}

func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Name == "" && !strings.ContainsAny(text, "<>")
}

func isURI(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.IsAbs() && !strings.ContainsAny(text, ` <>"{}\`)
}
