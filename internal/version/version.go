// Package version tells which release of mcptend this is.
package version

import "runtime/debug"

const module = "github.com/mcptend/mcptend"

// release is set by the linker in a packaged build.
var release string

// String returns the release, or else the module's version. go build and go
// install stamp that from git, in the command or a program that uses the library.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
