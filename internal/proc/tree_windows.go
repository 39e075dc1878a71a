package proc

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/windows"

	"github.com/mcptend/mcptend/internal/winsys"
)

// CanTerminate is false: no gentle signal reaches a process with no window, so
// the ladder goes from EOF to the end of the job.
const CanTerminate = false

const (
	killVerb   = "ended"
	killedCode = 1
)

// Tree is a server's process and all that it started: the members of its job.
type Tree struct {
	ref Ref

	mu     sync.Mutex
	job    windows.Handle // 0 if only the main process is ours to end
	killed map[ID]bool
}

// Adopt finds a tree whose keeper has gone. Its job ended with that keeper, so
// only a main process that had no job can be left.
func Adopt(ref Ref) *Tree {
	if ref.Scope != Scope() {
		ref = Ref{}
	}
	return &Tree{ref: ref}
}

// Ref returns what Adopt needs.
func (t *Tree) Ref() Ref { return t.ref }

// Leaky is false, since a job loses nobody.
func (*Tree) Leaky() bool { return false }

// Members lists the running processes of the tree.
func (t *Tree) Members() (members []Info) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job == 0 {
		if info, ok := inspect(t.ref.Main.PID); ok && info.ID == t.ref.Main && !info.dead {
			return []Info{info}
		}
		return nil
	}
	for _, pid := range winsys.JobPIDs(t.job) {
		// The system's console host is not the server's doing, and goes by itself.
		if info, ok := inspect(int(pid)); ok && !info.dead && !strings.EqualFold(info.Name, "conhost.exe") {
			members = append(members, info)
		}
	}
	return members
}

// Signal ends the tree if force is Kill, and returns the members that had not
// had that yet.
func (t *Tree) Signal(force Force) []Info {
	if force != Kill {
		return nil
	}
	members := t.Members()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job != 0 {
		_ = windows.TerminateJobObject(t.job, killedCode) // closing it is the second try
	} else if handle, ok := t.ref.Main.open(windows.PROCESS_TERMINATE); ok {
		_ = windows.TerminateProcess(handle, killedCode) // or it has just exited
		windows.Close(handle)
	}
	if t.killed == nil {
		t.killed = map[ID]bool{}
	}
	return slices.DeleteFunc(members, func(member Info) bool {
		already := t.killed[member.ID]
		t.killed[member.ID] = true
		return already
	})
}

func (t *Tree) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.job != 0 {
		windows.Close(t.job)
		t.job = 0
	}
}
