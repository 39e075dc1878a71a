package operate

import (
	"fmt"
	"time"

	"github.com/mcptend/mcptend/internal/ui"
)

// Say prints a paragraph within the output's width.
func Say(out ui.Output, style ui.Style, text string) {
	for _, line := range ui.Wrap(text, out.Width) {
		fmt.Fprintln(out, out.Paint(style, line))
	}
}

// Size writes bytes in the binary units of top and ls.
func Size(bytes int64) string {
	if bytes >= 1000<<20 {
		return fmt.Sprintf("%.1fG", float64(bytes)/(1<<30))
	}
	return fmt.Sprintf("%dM", max(1, (bytes+1<<19)>>20))
}

// roughly writes a duration in its largest unit.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= 100*time.Minute:
		return fmt.Sprintf("%dh", d.Round(time.Hour)/time.Hour)
	case d >= 100*time.Second:
		return fmt.Sprintf("%dm", d.Round(time.Minute)/time.Minute)
	}
	return fmt.Sprintf("%ds", max(0, d/time.Second))
}

// precisely writes a duration as one would say it.
func precisely(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func count(n int, noun string) string {
	switch {
	case n == 1 && noun == "time":
		return "once"
	case n == 2 && noun == "time":
		return "twice"
	case n == 1:
		return "1 " + noun
	case noun == "process":
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
