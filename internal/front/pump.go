package front

import (
	"io"
	"sync/atomic"
	"time"

	"github.com/mcptend/mcptend/internal/link"
)

const pumpSize = 64 << 10

// pump copies one of the keeper's streams to the host.
type pump struct {
	turns atomic.Int64 // odd during a write to the host
	ended chan struct{}
}

// startPump calls broken if the host closes its end, and then drains the rest.
func startPump(host io.Writer, keeper io.Reader, broken func()) *pump {
	p := &pump{ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		for buffer := make([]byte, pumpSize); ; {
			n, err := keeper.Read(buffer)
			if n > 0 && p.write(host, buffer[:n]) != nil {
				host = io.Discard
				broken()
			}
			if err != nil {
				return
			}
		}
	}()
	return p
}

func (p *pump) write(host io.Writer, data []byte) error {
	p.turns.Add(1)
	defer p.turns.Add(1)
	_, err := host.Write(data)
	return err
}

// await returns when the stream has ended, or one write has outlasted patience.
func (p *pump) await(patience time.Duration) {
	for {
		before := p.turns.Load()
		select {
		case <-p.ended:
			return
		case <-time.After(patience):
			if before%2 == 1 && p.turns.Load() == before {
				return
			}
		}
	}
}

func (f *front) pumpStdin() {
	// The plain types keep io.CopyBuffer from choosing a way of its own.
	_, _ = io.CopyBuffer(struct{ io.Writer }{f.link.Stdin}, struct{ io.Reader }{f.Stdin}, make([]byte, pumpSize))
	f.hostHungUp()
}

// hostHungUp reports that the host has closed its end of stdin or of stdout.
func (f *front) hostHungUp() {
	f.hungUp.Do(func() {
		kind := link.EOF
		if f.HostDying != nil && f.HostDying() {
			kind = link.HostDied
		}
		f.reports <- link.Message{Kind: kind}
		f.link.Stdin.Close()
	})
}
