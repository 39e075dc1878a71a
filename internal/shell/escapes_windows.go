package shell

import (
	"os"

	"golang.org/x/sys/windows"
)

// obeysEscapes reports whether ui.New could switch escape sequences on, which
// a legacy console refuses.
func obeysEscapes(file *os.File) bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Handle(file.Fd()), &mode) == nil && mode&windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING != 0
}
