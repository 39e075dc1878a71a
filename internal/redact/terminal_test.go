package redact_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mcptend/mcptend/internal/redact"
)

var terminalCases = map[string]string{
	"plain\tcafé 日本 \ufffd\n":           "plain\tcafé 日本 \ufffd\n",
	"\x1b[1;31mred\x1b[m \x1b[38:5:1m!": "red !",
	"\x1b[2Jclear":                      `\x1b[2Jclear`,
	"\x1b]0;title\a":                    `\x1b]0;title\x07`,
	"\x1b\x1b[0m[2J":                    `\x1b[2J`,
	"one\r\ntwo\r":                      "one\ntwo",
	"real\rfake":                        `real\x0dfake`,
	"\x00\b\x7f":                        `\x00\x08\x7f`,
	"\u009b2J \x9b2J":                   `\u009b2J \x9b2J`,
	"a\u202eb\u2066c\u2028":             `a\u202eb\u2066c\u2028`,
	"\xe2\x80 \xc2\x1b[m\x9b":           `\xe2\x80 \xc2\x9b`,
	"\x1b[" + strings.Repeat("1", 99):   `\x1b[` + strings.Repeat("1", 99),
}

func TestTerminal(t *testing.T) {
	for text, want := range terminalCases {
		if got := redact.Terminal(text); got != want {
			t.Errorf("Terminal(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := redact.Terminal("cut \x1b[3"), `cut \x1b[3`; got != want {
		t.Errorf("an unfinished colour code gave %q, want %q", got, want)
	}
}

func TestLine(t *testing.T) {
	if got, want := redact.Line("a\tb\r\nc\x1b[0m\a\n"), `a b c\x07`; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}

func TestTerminalWriterIgnoresHowWritesAreSplit(t *testing.T) {
	for text, want := range terminalCases {
		for size := 1; size <= len(text); size++ {
			var got strings.Builder
			w := redact.TerminalWriter(&got)
			for i := 0; i < len(text); i += size {
				chunk := text[i:min(i+size, len(text))]
				if n, err := io.WriteString(w, chunk); n != len(chunk) || err != nil {
					t.Fatalf("Write(%q) = %d, %v", chunk, n, err)
				}
			}
			if got.String() != want {
				t.Errorf("%q in writes of %d gave %q, want %q", text, size, got.String(), want)
			}
		}
	}
}

func TestTerminalWriterReportsErrors(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if _, err := io.WriteString(redact.TerminalWriter(w), "x"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Write to a closed pipe = %v", err)
	}
}
