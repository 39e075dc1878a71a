package mcptend

import "github.com/mcptend/mcptend/internal/lifecycle"

// State is what a server is doing.
type State = lifecycle.State

// The states of a server.
const (
	Pending   = lifecycle.Pending   // starting, or waiting to retry
	Connected = lifecycle.Connected // ready for requests
	Idle      = lifecycle.Idle      // no process; starts at the next request
	Stopping  = lifecycle.Stopping  // being stopped
	Stopped   = lifecycle.Stopped   // gone, as was asked
	Failed    = lifecycle.Failed    // given up
)

// Ending is how a server's process ended. Its Kind is one of the constants
// below. For a stop that was asked for, Trigger says who asked (such as
// "host-eof") and Step the last one needed ("eof", "term" or "kill"). ExitCode
// is the status as a shell gives it, and Stderr the last lines printed.
type Ending = lifecycle.Ending

// EndingKind says how a process came to end.
type EndingKind = lifecycle.EndingKind

// The kinds of ending.
const (
	Requested   = lifecycle.Requested   // it was asked to, so this is never a failure
	Exited      = lifecycle.Exited      // it left unasked with status 0
	Crashed     = lifecycle.Crashed     // it left unasked otherwise
	StartFailed = lifecycle.StartFailed // it never spoke
	Lost        = lifecycle.Lost        // its keeper was killed
)

// Status is one server of a [Host] at one moment.
type Status struct {
	Name  string
	State State
	// PID is that of a local server's current process, or 0.
	PID int
	// Restarts counts new processes, or for a remote server new connections,
	// after the first.
	Restarts int
	// Ending is of the last process that ended, or nil.
	Ending *Ending
	// Err says why the server has failed, or is waiting to retry.
	Err error
	// Stderr holds the last lines that a failed local server printed.
	Stderr string
}
