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

// joinWithRoots attaches one more host to the session's server, with folders as its roots.
func (s *session) joinWithRoots(folders ...string) *goHost {
	client := mcp.NewClient(&mcp.Implementation{Name: "interop-roots", Version: "1"}, nil)
	for _, folder := range folders {
		client.AddRoots(&mcp.Root{URI: "file://" + folder})
	}
	h := &goHost{cmd: s.command(slices.Concat([]string{installed.mcptend, "run", "--share", "--linger", "0", "--"}, s.server.command()))}
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var err error
	if h.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: h.cmd}, nil); err != nil {
		s.t.Fatalf("connecting: %v", err)
	}
	s.t.Cleanup(func() { _ = h.close() })
	return h
}

func TestSharedFilesystemServerKeepsNoOtherHostsRoot(t *testing.T) {
	t.Parallel()
	s := pairing{server: filesystem}.prepare(t)
	folder := func() string { return must(filepath.EvalSymlinks(t.TempDir())) }
	secret := filepath.Join(folder(), "secret")
	if err := os.WriteFile(secret, []byte("the first host's"), 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(h *goHost) (string, error) {
		return h.call(t.Context(), "read_text_file", arguments{"path": secret}, nil)
	}
	first := s.joinWithRoots(filepath.Dir(secret))
	s.await("the first host's root to take effect", func() bool { _, err := read(first); return err == nil })
	second := s.joinWithRoots(folder())
	if text, err := read(second); err == nil || !strings.Contains(err.Error(), "Access denied") {
		t.Errorf("the second host read %q, with error %v", text, err)
	}
	if _, err := first.call(t.Context(), "list_directory", arguments{"path": s.dir}, nil); err != nil {
		t.Errorf("the folder on the command line: %v", err)
	}

	// The first to leave changes the roots, so the server asks as it is being stopped.
	var leaving sync.WaitGroup
	for _, h := range []*goHost{first, second} {
		leaving.Go(func() { _ = h.close() })
	}
	leaving.Wait()
	var why struct{ State, Step string }
	s.await("the server to stop", func() bool {
		output, _ := s.command([]string{installed.mcptend, "why", "--json", "server-filesystem"}).Output()
		return json.Unmarshal(output, &why) == nil && why.State == "stopped"
	})
	if why.Step != "eof" {
		t.Errorf("the stop took step %q", why.Step)
	}
}
