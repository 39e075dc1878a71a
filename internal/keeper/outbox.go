package keeper

import (
	"bufio"
	"io"
	"math"
	"sync"
	"time"
)

const (
	// highWater is the backlog above which whoever fills an outbox waits.
	highWater = 256 << 10
	writeSize = 64 << 10

	// How long a writer waits for a reader that takes nothing.
	forever = time.Duration(math.MaxInt64)
	briefly = time.Second
)

// outbox is the one writer of a pipe. Putting never blocks, so that no reader
// can stall the keeper; callers bound its size.
type outbox struct {
	sink io.WriteCloser

	mu       sync.Mutex
	changed  sync.Cond
	chunks   [][]byte
	size     int
	moved    time.Time     // when the reader last took something, or had nothing to take
	patience time.Duration // of awaitRoom
	closing  bool          // close the sink once all is written
	done     bool
}

func newOutbox(sink io.WriteCloser, patience time.Duration) *outbox {
	o := &outbox{sink: sink, patience: patience}
	o.changed.L = &o.mu
	return o
}

func (o *outbox) update(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
	o.changed.Broadcast()
}

func (o *outbox) put(chunks ...[]byte) {
	o.update(func() {
		if o.closing || o.done {
			return
		}
		if o.size == 0 {
			o.moved = time.Now()
		}
		for _, chunk := range chunks {
			o.chunks, o.size = append(o.chunks, chunk), o.size+len(chunk)
		}
	})
}

var lineEnd = []byte{'\n'}

func (o *outbox) putLine(line []byte) { o.put(line, lineEnd) }

func (o *outbox) backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.size
}

func (o *outbox) setPatience(patience time.Duration) { o.update(func() { o.patience = patience }) }

// close closes the sink once everything is written.
func (o *outbox) close() { o.update(func() { o.closing = true }) }

// abort closes the sink now, under a blocked write if need be.
func (o *outbox) abort() {
	o.update(func() { o.done, o.chunks, o.size = true, nil, 0 })
	o.sink.Close()
}

// awaitRoom slows a producer down to the reader's pace.
func (o *outbox) awaitRoom() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.size > highWater {
		left := o.patience - time.Since(o.moved)
		if left <= 0 {
			return
		}
		timer := time.AfterFunc(left, func() { o.update(func() {}) })
		o.changed.Wait()
		timer.Stop()
	}
}

// run writes until the outbox is closed or the reader has gone, and reports the latter.
func (o *outbox) run() (broken bool) {
	defer o.abort()
	writer := bufio.NewWriterSize(o.sink, 4<<10) // joins small messages and their line ends
	for chunks := o.take(); chunks != nil; chunks = o.take() {
		for i, chunk := range chunks {
			for chunks[i] = nil; len(chunk) > 0; {
				n, err := writer.Write(chunk[:min(len(chunk), writeSize)])
				if err != nil {
					return true
				}
				chunk = chunk[n:]
				o.update(func() { o.size, o.moved = max(0, o.size-n), time.Now() })
			}
		}
		if writer.Flush() != nil {
			return true
		}
	}
	return false
}

func (o *outbox) take() (chunks [][]byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.chunks) == 0 && !o.closing && !o.done {
		o.changed.Wait()
	}
	chunks, o.chunks = o.chunks, nil
	return chunks
}
