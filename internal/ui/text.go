package ui

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/mcptend/mcptend/internal/redact"
)

const ellipsis = "…"

// Width returns the columns that a line of plain text fills.
func Width(text string) int { return uniseg.StringWidth(text) }

// Truncate cuts the end off a line of plain text that is too wide.
func Truncate(text string, width int) string { return truncate(text, width, false) }

// TruncateStart is for a path.
func TruncateStart(text string, width int) string { return truncate(text, width, true) }

// TruncateMiddle is for names, which may differ at either end.
func TruncateMiddle(text string, width int) string {
	if Width(text) <= width {
		return text
	}
	start := strings.TrimSuffix(Truncate(text, width/2), ellipsis)
	return start + TruncateStart(text, width-Width(start))
}

func truncate(text string, width int, keepEnd bool) string {
	if Width(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	var clusters []string
	for all := uniseg.NewGraphemes(text); all.Next(); {
		clusters = append(clusters, all.Str())
		if !keepEnd && len(clusters) > width {
			break
		}
	}
	if keepEnd {
		slices.Reverse(clusters)
	}
	kept, used := 0, 1
	for ; kept < len(clusters) && used+Width(clusters[kept]) <= width; kept++ {
		used += Width(clusters[kept])
	}
	clusters = append(clusters[:kept], ellipsis)
	if keepEnd {
		slices.Reverse(clusters)
	}
	return strings.Join(clusters, "")
}

// Wrap disarms text and breaks it at spaces into lines of at most width columns.
// Its own line breaks stay. A longer word is left whole, so that a path can be copied.
func Wrap(text string, width int) (lines []string) {
	for paragraph := range strings.SplitSeq(redact.Terminal(text), "\n") {
		indent := len(paragraph) - len(strings.TrimLeft(paragraph, " "))
		line, used, gap := paragraph[:indent], indent, ""
		for word := range strings.FieldsSeq(paragraph) {
			if gap != "" && used+1+Width(word) > width {
				lines = append(lines, line)
				line, used, gap = paragraph[:indent], indent, ""
			}
			line, used, gap = line+gap+word, used+len(gap)+Width(word), " "
		}
		lines = append(lines, line)
	}
	return lines
}
