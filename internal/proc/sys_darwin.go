package proc

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Reaper does not exist here: orphans go to launchd.
type Reaper struct{}

// NewReaper returns nil.
func NewReaper() *Reaper { return nil }

func (*Reaper) start(start func() (*os.Process, error)) (*os.Process, error) { return start() }

// unblockSignals cannot reach the mask without cgo.
func unblockSignals() (restore func()) { return func() {} }

// WidenStdout does nothing, since a pipe's size is fixed here.
func (*Process) WidenStdout() {}

// Unread is 0, since a pipe does not say here what nobody has read.
func (*Process) Unread() int64 { return 0 }

// awaitExit blocks until the process has exited, or reports false.
func awaitExit(id ID) bool {
	queue, err := unix.Kqueue() // not inherited across fork
	if err != nil {
		return false
	}
	defer unix.Close(queue)
	events := []unix.Kevent_t{{Ident: uint64(id.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_ONESHOT, Fflags: unix.NOTE_EXIT}}
	if _, err := unix.Kevent(queue, events, nil, nil); err != nil || !id.Alive() {
		return false
	}
	for {
		if _, err := unix.Kevent(queue, nil, events, nil); !errors.Is(err, unix.EINTR) {
			return err == nil
		}
	}
}
