//go:build interop && unix

package interop

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const sharing = "--share --linger 0"

// joinWithRoots starts one more host in the session, with folders as its roots.
func (s *session) joinWithRoots(runFlags string, folders ...string) *goHost {
	client := mcp.NewClient(&mcp.Implementation{Name: "interop-roots", Version: "1"}, nil)
	for _, folder := range folders {
		client.AddRoots(&mcp.Root{URI: "file://" + folder}) //nolint:staticcheck // deprecated, but hosts still offer roots
	}
	h := &goHost{cmd: s.command(slices.Concat([]string{installed.mcptend, "run"}, strings.Fields(runFlags), []string{"--"}, s.server.command()))}
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var err error
	if h.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: h.cmd}, nil); err != nil {
		s.t.Fatalf("connecting: %v", err)
	}
	s.t.Cleanup(func() { _ = h.close() })
	return h
}

// newRoot makes a folder with a file that read finds.
func newRoot(t *testing.T) string {
	folder := must(filepath.EvalSymlinks(t.TempDir()))
	if err := os.WriteFile(filepath.Join(folder, "file"), []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

func (s *session) read(h *goHost, root string) error {
	_, err := h.call(s.t.Context(), "read_text_file", arguments{"path": filepath.Join(root, "file")}, nil)
	return err
}

func (s *session) awaitRoot(h *goHost, root string) {
	s.await("a root to take effect", func() bool { return s.read(h, root) == nil })
}

func (s *session) awaitState(state string) (step string) {
	var why struct{ State, Step string }
	s.await("the server to be "+state, func() bool {
		output, _ := s.command([]string{installed.mcptend, "why", "--json", "server-filesystem"}).Output()
		return json.Unmarshal(output, &why) == nil && why.State == state
	})
	return why.Step
}

func TestSharedFilesystemServerKeepsNoOtherHostsRoot(t *testing.T) {
	t.Parallel()
	for name, common := range map[string][]string{"none in common": nil, "a missing one in common": {"/no/such/folder"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, private := pairing{server: filesystem}.prepare(t), newRoot(t)
			first := s.joinWithRoots(sharing, append(common, private)...)
			s.awaitRoot(first, private)
			second := s.joinWithRoots(sharing, append(common, newRoot(t))...)
			if err := s.read(second, private); err == nil || !strings.Contains(err.Error(), "Access denied") {
				t.Errorf("the second host's read of the first one's root: %v", err)
			}

			// The first to leave changes the roots, so the server asks as it is being stopped.
			var leaving sync.WaitGroup
			for _, h := range []*goHost{first, second} {
				leaving.Go(func() { _ = h.close() })
			}
			leaving.Wait()
			if step := s.awaitState("stopped"); step != "eof" {
				t.Errorf("the stop took step %q", step)
			}
		})
	}
}

func TestCallThatWakesAServerRunsUnderItsRoots(t *testing.T) {
	t.Parallel()
	s, root := pairing{server: filesystem}.prepare(t), newRoot(t)
	const flags = "--lazy --idle 2s"
	h := s.joinWithRoots(flags, root)
	s.awaitRoot(h, root)
	s.awaitState("idle")
	if err := s.read(h, root); err != nil {
		t.Errorf("after a rest: %v", err)
	}
	_ = h.close()
	if err := s.read(s.joinWithRoots(flags, root), root); err != nil {
		t.Errorf("after a lazy start: %v", err)
	}
}
