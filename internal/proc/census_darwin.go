package proc

import (
	"syscall"
	"unsafe"
)

// resident makes the call behind libproc's proc_pidinfo, which needs cgo.
// The numbers and the layout are those of sys/proc_info.h.
func resident(pid int) int64 {
	const callPIDInfo, flavourTask = 2, 4
	var task struct {
		virtual, resident uint64
		_                 [80]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), flavourTask, 0, uintptr(unsafe.Pointer(&task)), unsafe.Sizeof(task))
	if errno != 0 {
		return 0
	}
	return int64(task.resident)
}
