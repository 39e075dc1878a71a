package demo

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

const (
	markWidth = len("FAIL ")
	textWidth = 32
	indent    = "  "
	gap       = "   "

	bold  = "1"
	red   = "31"
	green = "32"
)

func wantsColour(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return false
	}
	// The classic Windows console would print the sequences as they are.
	return runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "" || os.Getenv("TERM") != ""
}

// A palette is true if it has colours.
type palette bool

func (p palette) paint(style, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// table sets the outcomes side by side, within 80 columns.
func table(results []result, colour bool) string {
	p := palette(colour)
	var out strings.Builder
	fmt.Fprintf(&out, "\n%s\n", p.paint(bold, fmt.Sprintf("%s%-*s%s%s", indent, markWidth+textWidth, "BARE", gap, "WITH MCPTEND")))
	for _, r := range results {
		fmt.Fprintf(&out, "\n%s\n", p.paint(bold, r.title))
		left, right := wrap(r.bare.text), wrap(r.wrapped.text)
		for i := range max(len(left), len(right)) {
			line := indent + p.cell(r.bare.ok, left, i) + gap + p.cell(r.wrapped.ok, right, i)
			fmt.Fprintln(&out, strings.TrimRight(line, " "))
		}
	}
	if verdict(results) == nil {
		out.WriteString("\nTo get the right-hand column, put \"mcptend run --\" before a server's command.\n")
	}
	return out.String()
}

// cell returns line i of an outcome, padded to the column's width.
func (p palette) cell(ok bool, lines []string, i int) string {
	mark, text := "    ", ""
	switch {
	case i == 0 && ok:
		mark = p.paint(green, "ok") + "  "
	case i == 0:
		mark = p.paint(red, "FAIL")
	}
	if i < len(lines) {
		text = lines[i]
	}
	return fmt.Sprintf("%s %-*s", mark, textWidth, text)
}

// wrap breaks text at spaces, and inside a word only if that fills a line.
func wrap(text string) (lines []string) {
	rest := []rune(strings.Join(strings.Fields(text), " "))
	for len(rest) > textWidth {
		line := string(rest[:textWidth])
		if space := strings.LastIndex(string(rest[:textWidth+1]), " "); space > 0 {
			line = string(rest)[:space]
		}
		lines = append(lines, line)
		rest = []rune(strings.TrimSpace(string(rest)[len(line):]))
	}
	return append(lines, string(rest))
}
