package mcptend

import (
	"io"
	"sync/atomic"
	"time"
)

// gatePatience bounds the wait for a writer that is blocked.
const gatePatience = 100 * time.Millisecond

// gate stands before the caller's Stderr, which the caller may read once Close
// or a failed Connect has returned, though the server may still be printing.
type gate struct {
	to     io.Writer
	turn   chan struct{} // full during a write
	isShut atomic.Bool
}

func newGate(to io.Writer) *gate { return &gate{to: to, turn: make(chan struct{}, 1)} }

func (g *gate) Write(p []byte) (int, error) {
	g.turn <- struct{}{}
	defer func() { <-g.turn }()
	if g.isShut.Load() {
		return len(p), nil
	}
	return g.to.Write(p)
}

func (g *gate) shut() {
	g.isShut.Store(true)
	select {
	case g.turn <- struct{}{}:
		<-g.turn
	case <-time.After(gatePatience):
	}
}
