package proc

import (
	"fmt"
	"os"
	"os/exec"
)

// The values of KeeperMarker.
const (
	roleIntermediate = "launching"
	roleKeeper       = "1"
)

// IsKeeper reports whether Detach started this process.
func IsKeeper() bool { return os.Getenv(KeeperMarker) != "" }

// Detach starts a program of ours out of reach of whatever ends this process:
// in a session of its own, and through an intermediate that exits, so that a
// walk of the tree does not find it either. The program must call Settle first.
func Detach(program string, args []string, stdin, stdout *os.File) error {
	intermediate, err := startDetached(program, args, roleIntermediate, stdin, stdout)
	if err != nil {
		return err
	}
	if err := intermediate.Wait(); err != nil {
		return fmt.Errorf("%s could not start a copy of itself: %w", program, err)
	}
	return nil
}

// Settle completes Detach. It reports false in the intermediate, which must
// then exit.
func Settle() (isKeeper bool, _ error) {
	if os.Getenv(KeeperMarker) != roleIntermediate {
		return true, nil
	}
	program, err := os.Executable()
	if err == nil {
		sealInherited()
		_, err = startDetached(program, os.Args[1:], roleKeeper, os.Stdin, os.Stdout)
	}
	return false, err
}

func detachedCommand(program string, args []string, role string, stdin, stdout *os.File) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = withVariable(withVariable(os.Environ(), ServerMarker, ""), KeeperMarker, role)
	cmd.Stdin, cmd.Stdout = stdin, stdout
	return cmd
}
