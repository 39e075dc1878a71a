package proc

import (
	"os"
	"time"
)

// Parent returns the process that started this one. It reports false if that
// cannot be seen, as from pid 1 of a container.
func Parent() (Info, bool) {
	parent, ok := inspect(os.Getppid())
	return parent, ok && parent.Start <= Self().Start // else the pid has been reused
}

// Gone returns a channel that closes when the process has exited.
func (id ID) Gone() <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for !awaitExit(id) && id.Alive() {
			time.Sleep(500 * time.Millisecond)
		}
	}()
	return gone
}
