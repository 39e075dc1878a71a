package winsys

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// NewJob returns a job object with the given JOB_OBJECT_LIMIT flags.
func NewJob(flags uint32) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = flags
	err = withAddress(limits, func(address uintptr, size uint32) error {
		_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, address, size)
		return err
	})
	if err != nil {
		windows.Close(job)
		return 0, err
	}
	return job, nil
}

// JobPIDs lists a job's first 4,096 members.
func JobPIDs(job windows.Handle) []uintptr {
	list := new(struct {
		assigned, listed uint32
		pids             [4096]uintptr
	})
	err := withAddress(list, func(address uintptr, size uint32) error {
		return windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList, address, size, nil)
	})
	if err != nil && !errors.Is(err, windows.ERROR_MORE_DATA) {
		return nil
	}
	return list.pids[:list.listed]
}

// withAddress pins a value for a call that takes its address as a number, which
// Go would not correct if the value were on a stack that moved.
func withAddress[T any](value *T, call func(address uintptr, size uint32) error) error {
	var pinner runtime.Pinner
	pinner.Pin(value)
	defer pinner.Unpin()
	return call(uintptr(unsafe.Pointer(value)), uint32(unsafe.Sizeof(*value)))
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// Resume lets a process that was created suspended run. ResumeThread cannot,
// since os.StartProcess closes the thread's handle.
func Resume(process windows.Handle) error {
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}
