package proc

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

func isMarked(int) bool { return false }

// arguments reads the command line from the process's memory, which another
// user's process does not allow.
func arguments(pid int) []string {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, false, uint32(pid))
	if err != nil {
		return nil
	}
	defer windows.Close(handle)
	// The addresses are another process's, so they are never held as Go pointers.
	var basic struct { // PROCESS_BASIC_INFORMATION
		_, peb uintptr
		_      [4]uintptr
	}
	var parameters uintptr
	var line struct { // UNICODE_STRING
		size, _ uint16
		address uintptr
	}
	if windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) != nil ||
		!peek(handle, basic.peb+unsafe.Offsetof(windows.PEB{}.ProcessParameters), &parameters, unsafe.Sizeof(parameters)) ||
		!peek(handle, parameters+unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.CommandLine), &line, unsafe.Sizeof(line)) {
		return nil
	}
	text := make([]uint16, line.size/2+1)
	if !peek(handle, line.address, &text[0], uintptr(line.size)) {
		return nil
	}
	args, _ := windows.DecomposeCommandLine(windows.UTF16ToString(text))
	return args
}

func peek[T any](process windows.Handle, address uintptr, into *T, size uintptr) bool {
	var pinned runtime.Pinner
	pinned.Pin(into)
	defer pinned.Unpin()
	return windows.ReadProcessMemory(process, address, (*byte)(unsafe.Pointer(into)), size, nil) == nil
}
