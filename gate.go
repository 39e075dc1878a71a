package mcptend

import (
	"io"
	"sync"
	"time"
)

// gatePatience bounds the wait for a writer that is blocked.
const gatePatience = 100 * time.Millisecond

// gate stands before the caller's Stderr, which the caller may read once Close
// or a failed Connect has returned, though the server may still be printing.
type gate struct {
	to       io.Writer
	turn     chan struct{} // full during a write, and once it is shut
	closed   chan struct{}
	shutting sync.Once
}

func newGate(to io.Writer) *gate {
	return &gate{to: to, turn: make(chan struct{}, 1), closed: make(chan struct{})}
}

func (g *gate) Write(p []byte) (int, error) {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
		return g.to.Write(p)
	case <-g.closed:
		return len(p), nil
	}
}

func (g *gate) shut() {
	g.shutting.Do(func() {
		defer close(g.closed)
		select {
		case g.turn <- struct{}{}:
		case <-time.After(gatePatience):
		}
	})
}
