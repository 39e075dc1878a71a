package front

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/mcptend/mcptend/internal/link"
)

// input is the way from the host's stdin to the keeper. Until a shared keeper
// has taken the host on for good, it keeps a copy for a keeper that may follow.
type input struct {
	taping atomic.Bool

	mu    sync.Mutex // held during a write
	sink  io.Writer
	tape  []byte
	limit int
}

func (in *input) write(data []byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.taping.Load() && len(in.tape)+len(data) <= in.limit {
		in.tape = append(in.tape, data...)
	} else {
		in.taping.Store(false)
		in.tape = nil
	}
	_, _ = in.sink.Write(data) // a keeper that has gone says so on the control channel
}

// redirect sends the copy from an offset on, and then all later input, to a new
// sink. The old one must be closed. It reports false if there is no copy.
func (in *input) redirect(sink io.Writer, offset int64) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.taping.Swap(false) || offset < 0 || offset > int64(len(in.tape)) {
		return false
	}
	_, _ = sink.Write(in.tape[offset:]) // as above
	in.sink, in.tape = sink, nil
	return true
}

func (f *front) pumpStdin() {
	defer f.hostHungUp()
	for buffer := make([]byte, pumpSize); ; {
		n, err := f.Stdin.Read(buffer)
		if n > 0 {
			f.input.write(buffer[:n])
		}
		if err != nil && !isBusy(err) {
			return
		}
	}
}

// hostHungUp reports that the host has closed its end of stdin or of stdout, or died.
func (f *front) hostHungUp() {
	f.hangingUp.Do(func() {
		if f.HostDying != nil && f.HostDying() {
			f.hungUp <- link.HostDied
		} else {
			f.hungUp <- link.EOF
		}
	})
}

func (f *front) sayGoodbye(kind link.Kind) {
	f.goodbye = kind
	f.tell(link.Message{Kind: kind})
	f.link.Stdin.Close()
}
