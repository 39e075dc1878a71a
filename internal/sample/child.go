package sample

import (
	"os"
	"os/exec"
)

const (
	roleChild    = "child"    // does nothing until it is ended
	roleLauncher = "launcher" // starts a child and exits, which orphans it

	childPlain    = "plain"    // holds the server's stdout and stderr
	childStubborn = "stubborn" // the same, and ignores signals
	childDaemon   = "daemon"   // an orphan in a session of its own
	childHidden   = "hidden"   // a daemon with an empty environment
)

// leak starts a child that the server never stops.
func (o *options) leak(kind string) error {
	if kind == childDaemon || kind == childHidden {
		launcher := o.self("--role", roleLauncher)
		launcher.SysProcAttr = ownSession()
		if kind == childHidden {
			launcher.Env = []string{}
		}
		return launcher.Run()
	}
	child := o.self("--role", roleChild)
	if kind == childStubborn {
		child.Args = append(child.Args, "--ignore-signals")
	}
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Start()
}

func (o *options) self(args ...string) *exec.Cmd {
	path, err := os.Executable()
	return &exec.Cmd{
		Path: path,
		Args: append([]string{path, Command, "--journal", string(o.journal)}, args...),
		Err:  err,
	}
}
