package proc

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Scope is the same everywhere, since a start stamp is unique across boots.
func Scope() string { return "windows" }

const observeAccess = windows.PROCESS_QUERY_LIMITED_INFORMATION | windows.SYNCHRONIZE

func inspect(pid int) (Info, bool) {
	handle, err := windows.OpenProcess(observeAccess, false, uint32(pid))
	if err != nil {
		return Info{}, false
	}
	defer windows.Close(handle)
	return infoOf(handle, pid), true
}

func infoOf(handle windows.Handle, pid int) Info {
	const stillActive = 259
	var created, unused windows.Filetime
	_ = windows.GetProcessTimes(handle, &created, &unused, &unused, &unused) // a stamp of 0 matches no ID
	info := Info{ID: ID{pid, uint64(created.HighDateTime)<<32 | uint64(created.LowDateTime)}}
	info.parent, info.group = 0, 0 // unknown, and not needed: a job says who belongs
	state, _ := windows.WaitForSingleObject(handle, 0)
	var code uint32
	info.dead = state == windows.WAIT_OBJECT_0
	info.exiting = windows.GetExitCodeProcess(handle, &code) == nil && code != stillActive
	path, size := make([]uint16, 1024), uint32(1024)
	if windows.QueryFullProcessImageName(handle, 0, &path[0], &size) == nil {
		info.Name = filepath.Base(windows.UTF16ToString(path))
	}
	return info
}

// open returns a handle to this very process, which keeps its pid from reuse.
func (id ID) open(access uint32) (windows.Handle, bool) {
	handle, err := windows.OpenProcess(access|observeAccess, false, uint32(id.PID))
	if err == nil && infoOf(handle, id.PID).ID != id {
		windows.Close(handle)
		return 0, false
	}
	return handle, err == nil
}

// awaitExit blocks until the process has exited, or reports false.
func awaitExit(id ID) bool {
	handle, ok := id.open(0)
	if !ok {
		return false
	}
	defer windows.Close(handle)
	_, err := windows.WaitForSingleObject(handle, windows.INFINITE)
	return err == nil
}
