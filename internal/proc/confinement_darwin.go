package proc

import (
	"fmt"
	"os"
)

// Confinement differs between two processes of one user that may not do the
// same things. A sandbox profile cannot be seen without cgo.
func Confinement() string { return fmt.Sprint(Scope(), os.Geteuid(), os.Getegid()) }
