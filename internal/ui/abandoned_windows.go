package ui

// Abandoned is always false here, where only a write shows that a reader has gone.
func (Output) Abandoned() bool { return false }
