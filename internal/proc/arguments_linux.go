package proc

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func arguments(pid int) []string {
	var folder unix.Stat_t
	if unix.Stat("/proc/"+strconv.Itoa(pid), &folder) != nil || int(folder.Uid) != os.Geteuid() {
		return nil
	}
	// A program that sets its title pads the rest with NULs.
	if line := strings.TrimRight(procFile(pid, "cmdline"), "\x00"); line != "" {
		return strings.Split(line, "\x00")
	}
	return nil
}
