//go:build unix

package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func startDetached(command func() *exec.Cmd, isIntermediate bool) (_ *exec.Cmd, confined bool, _ error) {
	if !isIntermediate {
		sealInherited()
	}
	cmd := command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, false, cmd.Start()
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
