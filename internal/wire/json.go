// Package wire frames lines and scans JSON-RPC envelopes on raw bytes, so that
// a message can be routed without being decoded or re-encoded.
package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// In this package, this file alone touches jsontext, whose API is not yet stable.

// text returns the content of a string value, and nil for any other.
func (v Value) text() []byte {
	if !v.IsString() {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // invalid UTF-8 is replaced, and that will do
	return text
}

// String returns text as a JSON string.
func String(text string) Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // as above
	return quoted
}

// Canonical returns v with its members sorted and its spacing removed, so that
// values with one meaning have one spelling.
func (v Value) Canonical() string {
	canonical := jsontext.Value(bytes.Clone(v))
	if canonical.Canonicalize(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
		return string(v)
	}
	return string(canonical)
}
