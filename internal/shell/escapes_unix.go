//go:build !windows

package shell

import "os"

func obeysEscapes(*os.File) bool { return true }
