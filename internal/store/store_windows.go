package store

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"

	"github.com/mcptend/mcptend/internal/winsys"
)

func defaultFolder() string {
	local := os.Getenv("LOCALAPPDATA")
	if local == "" {
		var err error
		if local, err = windows.KnownFolderPath(windows.FOLDERID_LocalAppData, 0); err != nil {
			return ""
		}
	}
	return filepath.Join(local, "mcptend")
}

// makePrivate closes a folder to others, and reports false if it is not ours.
func makePrivate(path string, _ fs.FileInfo) bool {
	current, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil || current == nil {
		return true // some file systems have no owners
	}
	if control, _, err := current.Control(); err == nil && control&windows.SE_DACL_PROTECTED == 0 {
		restrict(path)
	}
	return winsys.IsOurs(current)
}

func restrict(path string) {
	descriptor, err := winsys.OwnerOnly()
	if err != nil {
		return
	}
	if rules, _, err := descriptor.DACL(); err == nil {
		const protected = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
		_ = windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, protected, nil, nil, rules, nil) // the profile's own rules remain
	}
}
