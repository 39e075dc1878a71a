package toolcall

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcptend/mcptend/internal/wire"
)

// nouns name the types for a person.
var nouns = map[string]string{
	"string": "text", "integer": "an integer", "number": "a number", "boolean": "true or false", "null": "null",
	"array": `a JSON array such as ["a",1]`, "object": `a JSON object such as {"a":1}`,
}

// Parse gives text the type that the schema asks for. Where several would do,
// text that spells another type has that type, and any other is a string.
func (s Schema) Parse(text string) (wire.Value, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("takes only UTF-8 text")
	}
	readings := []wire.Value{wire.String(text)}
	if literal := wire.Value(strings.TrimSpace(text)); json.Valid(literal) && !literal.IsString() {
		readings = slices.Insert(readings, 0, literal)
	}
	options := s.options()
	for _, value := range readings {
		if options == nil || slices.ContainsFunc(options, func(o option) bool { return o.allows(value) }) {
			return value, nil
		}
	}
	var wanted []string
	for _, o := range options {
		if o.value != nil {
			wanted = append(wanted, spell(o.value))
		} else if !slices.Contains(wanted, nouns[o.kind]) {
			wanted = append(wanted, nouns[o.kind])
		}
	}
	return nil, fmt.Errorf("takes %s, not %.60q", list(wanted, "or"), text)
}

func (o option) allows(value wire.Value) bool {
	switch {
	case o.value != nil:
		return o.kind == typeOf(value) && o.value.Key() == value.Key() && (value.Key() != "" || o.value.Canonical() == value.Canonical())
	case o.kind == "integer":
		return typeOf(value) == "number" && value.Float() == math.Trunc(value.Float())
	}
	return o.kind == typeOf(value)
}

// Type names what the schema allows in a word, such as "integer|null" or "red|green".
func (s Schema) Type() string {
	var names []string
	for _, o := range s.options() {
		if o.value != nil {
			names = append(names, spell(o.value))
		} else {
			names = append(names, o.kind)
		}
	}
	if names == nil {
		return "any"
	}
	return strings.Join(slices.Compact(names), "|")
}

// Choices lists the values that the schema names, as a person would type them.
func (s Schema) Choices() (choices []string) {
	for _, o := range s.options() {
		if o.value != nil {
			choices = append(choices, spell(o.value))
		} else if o.kind == "boolean" {
			choices = append(choices, "true", "false")
		}
	}
	return choices
}

// spell is the reverse of Parse.
func spell(value wire.Value) string {
	if value.IsString() {
		return value.Text()
	}
	return string(value)
}

// list joins words as prose does: "a, b or c".
func list(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
