package proc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// procIsOurs is false if /proc is missing or shows another pid namespace, whose
// numbers would name strangers here.
var procIsOurs = sync.OnceValue(func() bool {
	self, _ := os.Readlink("/proc/self")
	return self == strconv.Itoa(os.Getpid())
})

// procBuffers keep a look at every process from leaving garbage in proportion,
// which an idle keeper would hold for good.
var procBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withProcFile lends use a process's file, which is empty if it cannot be read.
func withProcFile(pid int, name string, use func(content []byte)) {
	buffer := procBuffers.Get().(*bytes.Buffer)
	defer procBuffers.Put(buffer)
	if buffer.Reset(); procIsOurs() {
		if fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			_, _ = buffer.ReadFrom(descriptor(fd)) // a process that goes meanwhile gives nothing
			unix.Close(fd)
		}
	}
	use(buffer.Bytes())
}

// descriptor reads with none of an os.File's set-up.
type descriptor int

func (fd descriptor) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(fd), p); {
		case errors.Is(err, unix.EINTR):
		case n == 0:
			return 0, io.EOF
		default:
			return max(0, n), err
		}
	}
}

func procFile(pid int, name string) (text string) {
	withProcFile(pid, name, func(content []byte) { text = string(content) })
	return text
}
