//go:build !linux

package proc

import (
	"io"
	"os"
)

// Slim does nothing here: only on Linux can a front wait for its input on one processor.
func Slim() {}

// Stdin returns the standard input.
func Stdin() io.Reader { return os.Stdin }
