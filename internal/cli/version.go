package cli

import "runtime/debug"

// version is the module's, which go build and go install stamp from git.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
