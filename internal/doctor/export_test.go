package doctor

import "time"

// Hasten shortens the waits that a test would otherwise sit out.
func Hasten() {
	limits.watch, limits.probe, limits.termGrace = time.Second, time.Second, 200*time.Millisecond
}

// Impatient also gives up early on a server that never answers.
func Impatient() { limits.answer, limits.hurry = 2*time.Second, 2500*time.Millisecond }
