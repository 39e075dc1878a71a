package proc

import "golang.org/x/sys/unix"

// arguments is empty for other users' processes.
func arguments(pid int) []string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	args, _ := splitProcArgs(raw)
	for len(args) > 0 && args[len(args)-1] == "" { // left by a program that set its title
		args = args[:len(args)-1]
	}
	return args
}
