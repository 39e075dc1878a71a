package front

import (
	"bytes"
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

// redirect gives a new sink the lines that begin at some offsets, and then all
// that follows the line at last. The old sink must be closed. It reports false
// if there is no copy.
func (in *input) redirect(sink io.Writer, offsets []int64, last int64) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.taping.Swap(false) {
		return false
	}
	for _, offset := range offsets {
		line, _ := in.cut(offset)
		_, _ = sink.Write(line) // as above
	}
	if _, rest := in.cut(last); len(rest) > 0 {
		_, _ = sink.Write(rest)
	}
	in.sink, in.tape = sink, nil
	return true
}

// cut returns the line of the copy that begins at offset, and what follows it.
func (in *input) cut(offset int64) (line, rest []byte) {
	text := in.tape[max(0, min(offset, int64(len(in.tape)))):]
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1], text[end+1:]
	}
	return text, nil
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
