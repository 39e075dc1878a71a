//go:build unix

package proc

import (
	"os"
	"slices"
	"sync"
	"syscall"
)

// CanTerminate says that the ladder has its SIGTERM rung.
const CanTerminate = true

const killVerb = "sent SIGKILL to"

// Tree is a server's process and all that it started.
type Tree struct {
	reaper *Reaper
	// ownsGroup holds while we have watched the main process all along, so that
	// the number of its group cannot have passed to strangers.
	ownsGroup bool
	// unlisted is the main process where none can be listed, as with no /proc.
	// It is then all that we can reach.
	unlisted *os.Process

	mu   sync.Mutex
	ref  Ref
	told map[ID]Force
}

// Adopt finds a tree whose keeper has gone. Outside its scope it is empty.
func Adopt(ref Ref) *Tree {
	if ref.Scope != Scope() {
		ref = Ref{}
	}
	return &Tree{ref: ref}
}

// Ref returns what Adopt needs, as of the last look at the members.
func (t *Tree) Ref() Ref {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ref
}

// Leaky reports whether a member can slip away unless Members has seen it.
func (t *Tree) Leaky() bool { return t.reaper == nil && !t.Ref().MainOnly }

// Members lists the running processes of the tree, and remembers them.
func (t *Tree) Members() []Info {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unlisted != nil && t.unlisted.Signal(syscall.Signal(0)) == nil {
		return []Info{{ID: t.ref.Main, Name: "the server"}}
	}
	if t.ref.MainOnly {
		if info, ok := inspect(t.ref.Main.PID); ok && info.ID == t.ref.Main && !info.dead {
			return []Info{info}
		}
		return nil
	}
	kin := kinship{ref: t.ref, ownsGroup: t.ownsGroup, self: os.Getpid(), adopts: t.reaper != nil, markers: markers}
	members := kin.members(snapshot())
	t.ref.Seen = nil
	for _, member := range members {
		t.ref.Seen = append(t.ref.Seen, member.ID)
	}
	return members
}

// Signal applies force to each member, and returns those that had not had it
// yet. None gets SIGTERM twice, since many programs take that as "stop now".
func (t *Tree) Signal(force Force) []Info {
	members := t.Members()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.told == nil {
		t.told = map[ID]Force{}
	}
	return slices.DeleteFunc(members, func(member Info) bool {
		already := t.told[member.ID] >= force
		if force == Kill {
			t.send(member.ID, syscall.SIGKILL)
		} else if !already {
			t.send(member.ID, syscall.SIGTERM, syscall.SIGCONT) // a stopped process cannot act on it
		}
		t.told[member.ID] = max(force, t.told[member.ID])
		return already
	})
}

func (t *Tree) release() {}

// send is the one place that signals. On Linux FindProcess holds a pidfd, so
// the pid cannot be reused between the check and the signal.
func (t *Tree) send(id ID, signals ...syscall.Signal) {
	process := t.unlisted
	if process == nil {
		found, err := os.FindProcess(id.PID)
		if err != nil {
			return
		}
		defer found.Release() //nolint:errcheck // nothing to do about it
		if process = found; id.PID <= 1 || !id.Alive() {
			return
		}
	}
	for _, signal := range signals {
		_ = process.Signal(signal) // it has gone, or is another user's
	}
}
