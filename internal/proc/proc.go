// Package proc finds, starts, watches, signals and sweeps a server's process
// tree. It never signals a process that it cannot show to be part of that tree.
package proc

import (
	"os"
	"slices"
	"strings"
)

// Markers in the environment.
const (
	// ServerMarker is inherited by a server's descendants, and finds those that
	// have left its process group and lost their parent.
	ServerMarker = markerPrefix + "SERVER"
	// KeeperMarker keeps a keeper that a server started out of that server's tree.
	KeeperMarker = markerPrefix + "KEEPER"

	markerPrefix = "MCPTEND_"
)

// Portable makes Linux track trees as macOS must, with no reaper. Tests set it.
var Portable bool

// ID names one process, even after its pid has been reused.
type ID struct {
	PID int `json:"pid"`
	// Start is the kernel's stamp of its creation. It is only ever compared
	// with other such stamps, never with a clock.
	Start uint64 `json:"start"`
}

// Info is a process as the system lists it.
type Info struct {
	ID
	Name    string
	parent  int
	group   int
	exiting bool
	dead    bool // has exited, and waits to be reaped
}

// Self returns this process's ID.
func Self() ID {
	info, _ := inspect(os.Getpid())
	return info.ID
}

// Alive reports whether the process is still running.
func (id ID) Alive() bool {
	info, ok := inspect(id.PID)
	return ok && info.ID == id && !info.dead
}

// Exiting reports whether the process has gone or is going. A dying process's
// descriptors close before anyone is told of its death.
func (id ID) Exiting() bool {
	info, ok := inspect(id.PID)
	return !ok || info.ID != id || info.dead || info.exiting
}

// Ref is what finds a tree again once its keeper has gone.
type Ref struct {
	// Scope is where the IDs hold: one boot, and on Linux one pid namespace.
	Scope    string `json:"scope"`
	Marker   string `json:"marker"`
	Main     ID     `json:"main,omitzero"`
	Seen     []ID   `json:"seen,omitempty"`
	MainOnly bool   `json:"main_only,omitempty"`
}

// Force is how a process is told to go.
type Force uint8

// The two forces.
const (
	Terminate Force = iota + 1
	Kill
)

// Verb says what applying the force is, before the name of a process.
func (f Force) Verb() string {
	if f == Kill {
		return killVerb
	}
	return "sent SIGTERM to"
}

// Status is how a process exited.
type Status struct {
	Code   int // 128+N for signal N
	Signal string
}

// withVariable returns env with name set to value, or unset if that is empty.
func withVariable(env []string, name, value string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return isVariable(entry, name) })
	if value == "" {
		return env
	}
	return append(env, name+"="+value)
}

// variable returns the value of name in env.
func variable(env []string, name string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		if isVariable(entry, name) {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

func isVariable(entry, name string) bool {
	given, _, ok := strings.Cut(entry, "=")
	return ok && sameVariable(given, name)
}
