//go:build interop && unix

package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// A typist works "mcptend shell" at a terminal, whose screen is the session's stderr file.
type typist struct {
	*session
	keys *os.File
	seen int
}

func openShell(t *testing.T, server *server) *typist {
	if *allBare {
		t.Skip("the shell is part of mcptend")
	}
	s := &session{t: t, dir: must(filepath.EvalSymlinks(t.TempDir()))}
	s.stderr = must(os.Create(s.path("stderr")))
	words := server.command()
	config := must(json.Marshal(arguments{"mcpServers": arguments{"py": arguments{"command": words[0], "args": words[1:]}}}))
	if err := os.WriteFile(s.path("mcp.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := s.command([]string{installed.mcptend, "shell", "--config", "mcp.json"})
	cmd.Stderr = nil
	keys := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80}))
	go func() { _, _ = io.Copy(s.stderr, keys) }()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // a test that passed has exited
		_ = cmd.Wait()
		keys.Close()
		s.cleanUp()
	})
	return &typist{session: s, keys: keys}
}

// enter types keys, and waits for new text on the screen.
func (y *typist) enter(keys, text string) {
	y.t.Helper()
	must(y.keys.WriteString(keys))
	y.await(fmt.Sprintf("%q on the screen", text), func() bool {
		at := strings.Index(string(must(os.ReadFile(y.path("stderr")))[y.seen:]), text)
		if at >= 0 {
			y.seen += at + len(text)
		}
		return at >= 0
	})
}

func TestEscInTheShellKeepsTheProcess(t *testing.T) {
	t.Parallel()
	for _, server := range []*server{python1, python2} {
		t.Run(server.name, func(t *testing.T) {
			t.Parallel()
			y := openShell(t, server)
			y.enter("", "py connected")
			pid := y.pid()
			y.enter("/call py wait\r", "wait  3")
			y.enter("\x1b", "cancelled")
			y.awaitNote("cancelled")
			y.enter("/call py echo message=42\r", "\n42\r\n")
			y.enter("/call py elicit\r", "Who is there?")
			y.enter("Ada\r", "Ada\r\n") // the echo
			y.enter("", "Ada")
			y.wantSameProcess(pid)
			y.enter("/exit\r", "1 stopped, 0 failed")
			y.awaitNote("cleaned")
		})
	}
}
