//go:build unix

package proc

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

func sameVariable(a, b string) bool { return a == b }

// spellings returns the file names that a command's name can stand for.
func spellings(name string, _ []string) []string { return []string{name} }

// Spelling is empty, since arguments are not quoted here.
func Spelling([]string) string { return "" }

// lastResort is searched after PATH.
var lastResort []string

func isExecutable(path string, info fs.FileInfo) bool {
	return info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}

func childPipe(childReads bool) (ours, theirs *os.File, _ error) {
	r, w, err := os.Pipe()
	if childReads {
		return w, r, err
	}
	return r, w, err
}

func spawn(path string, command Command, stdio []*os.File, ref Ref, reaper *Reaper) (*os.Process, *Tree, error) {
	// Either way it gets a group of its own. Inside another program it needs a
	// session too, to be out of reach of that program's terminal.
	detached := IsKeeper()
	attributes := &os.ProcAttr{
		Dir: command.Dir, Env: command.Env, Files: stdio,
		Sys: &syscall.SysProcAttr{Setpgid: detached, Setsid: !detached},
	}
	main, err := reaper.start(func() (*os.Process, error) {
		defer unblockSignals()()
		main, err := os.StartProcess(path, command.Args, attributes)
		if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line, which execvp would run
			return os.StartProcess("/bin/sh", append([]string{"sh", path}, command.Args[1:]...), attributes)
		}
		return main, err
	})
	if err != nil {
		return nil, nil, err
	}
	info, listed := inspect(main.Pid) // it stays listed until Wait reaps it
	ref.Main, ref.Seen = ID{main.Pid, info.Start}, nil
	tree := &Tree{ref: ref, reaper: reaper, ownsGroup: true}
	if !listed {
		tree.unlisted = main
	}
	return main, tree, nil
}

func statusOf(state *os.ProcessState) Status {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Status{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Status{Code: state.ExitCode()}
}
