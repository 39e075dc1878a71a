package proc

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func snapshot() (all []Info) {
	list, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer windows.Close(list)
	var entry windows.ProcessEntry32
	entry.Size = uint32(unsafe.Sizeof(entry))
	for err = windows.Process32First(list, &entry); err == nil; err = windows.Process32Next(list, &entry) {
		if info, ok := inspect(int(entry.ProcessID)); ok {
			info.parent = int(entry.ParentProcessID)
			all = append(all, info)
		}
	}
	return all
}

var memoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

func resident(pid int) int64 {
	handle, err := windows.OpenProcess(observeAccess, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer windows.Close(handle)
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, faults     uint32
		peak, workingSet uintptr
		_                [6]uintptr
	}
	_, _, _ = memoryInfo.Call(uintptr(handle), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters)) // failure leaves 0
	return int64(counters.workingSet)
}
