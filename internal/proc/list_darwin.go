package proc

import (
	"sync"

	"golang.org/x/sys/unix"
)

// Scope names where this process's IDs hold.
var Scope = sync.OnceValue(func() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
})

// stampsAreOrdered is false because a start stamp is the time of day, which
// can be set back. A process's own stamp never changes.
const stampsAreOrdered = false

// From sys/proc.h.
const (
	stateZombie = 5
	flagExiting = 0x2000
)

func infoOf(p *unix.KinfoProc) Info {
	return Info{
		ID:   ID{int(p.Proc.P_pid), uint64(p.Proc.P_starttime.Nano())},
		Name: unix.ByteSliceToString(p.Proc.P_comm[:]), parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid),
		dead: p.Proc.P_stat == stateZombie, exiting: p.Proc.P_flag&flagExiting != 0,
	}
}

func inspect(pid int) (Info, bool) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 {
		return Info{}, false
	}
	return infoOf(p), true
}

func snapshot() (all []Info) {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range list {
		all = append(all, infoOf(&list[i]))
	}
	return all
}

// markers returns the environment that holds them. It is empty for other users'
// processes, and for the system's own binaries.
func markers(pid int) []string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, env := splitProcArgs(raw)
	return env
}
