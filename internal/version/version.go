// Package version tells which release of mcptend this is.
package version

import "runtime/debug"

const module = "github.com/mcptend/mcptend"

// String returns the module's version, which go build and go install stamp
// from git, whether this is the command or a program that uses the library.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
