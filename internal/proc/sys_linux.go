package proc

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// unblockSignals clears the signal mask that a child would inherit from this
// thread, and returns what undoes that.
func unblockSignals() (restore func()) {
	runtime.LockOSThread()
	var none, before unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &none, &before)
	return func() {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
		runtime.UnlockOSThread()
	}
}

// Unread counts the bytes in the stdin pipe that nobody has read or ever can.
// It is 0 where that cannot be known.
func (p *Process) Unread() int64 {
	raw, err := p.Stdin.SyscallConn()
	if err != nil {
		return 0
	}
	unread := 0
	_ = raw.Control(func(fd uintptr) {
		state := []unix.PollFd{{Fd: int32(fd)}}
		if _, err := unix.Poll(state, 0); err == nil && state[0].Revents&unix.POLLERR != 0 { // no reader is left
			unread, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ)
		}
	})
	return int64(unread)
}

// WidenStdout lets the server write a large message with fewer waits. Pipes
// count toward a quota of the user's, so it is for servers that send those.
func (p *Process) WidenStdout() {
	if raw, err := p.Stdout.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 512<<10) }) // or it stays as it is
	}
}

// awaitExit blocks until the process has exited. It reports false at once if
// the system cannot tell, as before Linux 5.3.
func awaitExit(id ID) bool {
	fd, err := unix.PidfdOpen(id.PID, 0)
	if err != nil {
		return false
	}
	_ = unix.SetNonblock(fd, true) // so that Go's poller does the waiting, not a thread
	file := os.NewFile(uintptr(fd), "pidfd")
	defer file.Close()
	raw, err := file.SyscallConn()
	return err == nil && raw.Read(func(uintptr) bool { return !id.Alive() }) == nil
}
