// Package wire frames lines and scans JSON-RPC envelopes on raw bytes, so that
// a message can be routed without being decoded or re-encoded.
package wire

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// scanner walks one JSON text in place. This file alone touches jsontext,
// whose API is not yet stable.
type scanner struct {
	decoder jsontext.Decoder
	input   bytes.Buffer // jsontext reads a bytes.Buffer without copying it
	text    []byte
}

var (
	scanners = sync.Pool{New: func() any { return new(scanner) }}

	// Real peers send lone surrogates and repeated keys, and read them too.
	lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
)

func newScanner(text []byte) *scanner {
	s := scanners.Get().(*scanner)
	s.load(text)
	return s
}

func (s *scanner) load(text []byte) {
	s.text, s.input = text, *bytes.NewBuffer(text)
	s.decoder.Reset(&s.input, lenient...)
}

func (s *scanner) release() {
	s.load(nil)
	scanners.Put(s)
}

func (s *scanner) offset() int { return int(s.decoder.InputOffset()) }

func (s *scanner) at(kind byte) bool { return s.decoder.PeekKind() == jsontext.Kind(kind) }

// value reads the next value whole.
func (s *scanner) value() (Value, error) {
	raw, err := s.decoder.ReadValue()
	return Value(s.text[s.offset()-len(raw) : s.offset()]), err
}

// object reads the next value. If that is an object, member is called with
// each name and must read that member's value.
func (s *scanner) object(member func(name []byte) error) (Value, error) {
	return s.container('{', '}', func() error {
		name, err := s.value()
		if err != nil {
			return err
		}
		return member(name.text())
	})
}

func (s *scanner) container(open, end byte, element func() error) (Value, error) {
	if !s.at(open) {
		return s.value()
	}
	_, err := s.decoder.ReadToken()
	start := s.offset() - 1
	for err == nil && !s.at(end) {
		err = element()
	}
	if err == nil {
		_, err = s.decoder.ReadToken()
	}
	if err != nil {
		return nil, err
	}
	return Value(s.text[start:s.offset()]), nil
}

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
	if canonical.Canonicalize(lenient...) != nil {
		return string(v)
	}
	return string(canonical)
}
