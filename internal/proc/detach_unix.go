//go:build unix

package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func startDetached(program string, args []string, role string, stdin, stdout *os.File) (*exec.Cmd, error) {
	cmd := detachedCommand(program, args, role, stdin, stdout)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}

// sealInherited keeps descriptors that the host leaked from going any further.
func sealInherited() {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
