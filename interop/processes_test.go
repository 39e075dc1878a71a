//go:build interop && unix

package interop

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// pids lists every server process so far, oldest first.
func (s *session) pids() []int {
	var pids []int
	for _, line := range s.notes("pids") {
		pids = append(pids, must(strconv.Atoi(line)))
	}
	return pids
}

// pid is the newest server process's.
func (s *session) pid() int {
	pids := s.pids()
	return pids[len(pids)-1]
}

func (s *session) wantSameProcess(pid int) {
	s.t.Helper()
	if got := s.pid(); got != pid {
		s.t.Errorf("server %d was replaced by %d", pid, got)
	}
}

// tree lists the newest server, its launchers and its keeper, if they are running.
func (s *session) tree() []int {
	if len(s.pids()) == 0 {
		return nil
	}
	var tree []int
	for pid := s.pid(); pid != os.Getpid(); {
		parent, command, running := inspect(pid)
		if !running {
			return nil // an orphan's ancestors are not ours
		}
		tree = append(tree, pid)
		if strings.HasPrefix(command, installed.mcptend) {
			break
		}
		pid = parent
	}
	return tree
}

func (s *session) awaitGone(pids []int) {
	s.t.Helper()
	for _, pid := range pids {
		s.await(fmt.Sprintf("process %d of %v to end", pid, pids), func() bool {
			_, _, running := inspect(pid)
			return !running
		})
	}
}

// signal takes only the host's child or a server of this session.
func (s *session) signal(pid int, signals ...syscall.Signal) {
	if pid <= 1 || pid != s.child() && !slices.Contains(s.pids(), pid) {
		s.t.Fatalf("process %d is not this test's to signal", pid)
	}
	for _, signal := range signals {
		_ = syscall.Kill(pid, signal) // an earlier signal may have ended it
	}
}

// inspect does not count a zombie as running.
func inspect(pid int) (parent int, command string, running bool) {
	output, _ := exec.Command(must(exec.LookPath("ps")), "-ww", "-o", "ppid=,stat=,args=", "-p", strconv.Itoa(pid)).Output()
	fields := strings.Fields(string(output))
	if len(fields) < 3 || strings.HasPrefix(fields[1], "Z") {
		return 0, "", false
	}
	return must(strconv.Atoi(fields[0])), strings.Join(fields[2:], " "), true
}
