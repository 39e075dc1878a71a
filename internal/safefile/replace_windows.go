package safefile

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

func mayWrite(path string) bool {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		file.Close()
	}
	return !errors.Is(err, fs.ErrPermission)
}

func links(path string, _ fs.FileInfo) int {
	file, err := os.Open(path)
	if err != nil {
		return 1
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	_ = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) // 0 will do for unknown
	return int(info.NumberOfLinks)
}

// imitate does by hand what ReplaceFile would, since that has a moment at which
// neither file has the name.
func imitate(staged *os.File, original string) error {
	const owners = windows.OWNER_SECURITY_INFORMATION | windows.GROUP_SECURITY_INFORMATION
	descriptor, err := windows.GetNamedSecurityInfo(original, windows.SE_FILE_OBJECT, owners|windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return nil // some file systems have no owners
	}
	if rules, _, err := descriptor.DACL(); err == nil && rules != nil {
		what := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
		if control, _, _ := descriptor.Control(); control&windows.SE_DACL_PROTECTED != 0 {
			what |= windows.PROTECTED_DACL_SECURITY_INFORMATION
		}
		if err := windows.SetNamedSecurityInfo(staged.Name(), windows.SE_FILE_OBJECT, what, nil, nil, rules, nil); err != nil {
			return errors.New("its permissions cannot be kept; run this as its owner")
		}
	}
	owner, _, _ := descriptor.Owner()
	group, _, _ := descriptor.Group()
	_ = windows.SetNamedSecurityInfo(staged.Name(), windows.SE_FILE_OBJECT, owners, owner, group, nil, nil) // only an administrator can give a file away
	return nil
}

// rename waits out a scanner or a host that has either file open.
func rename(from, to string, ready func() error) (err error) {
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if err = ready(); err == nil {
			err = os.Rename(from, to)
		}
		busy := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !busy || time.Now().After(deadline) {
			return err
		}
	}
}
