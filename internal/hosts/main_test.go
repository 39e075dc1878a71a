package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// world is a scratch machine, on which the user works in ROOT/work.
type world struct {
	Machine
	t   *testing.T
	env map[string]string
}

func newWorld(t *testing.T, system string) *world {
	root, env := t.TempDir(), map[string]string{"V": "v", "EMPTY": "", "AGAIN": "${V}$V{env:V}"}
	lookup := func(name string) (string, bool) { value, ok := env[name]; return value, ok }
	w := &world{Machine{system, filepath.Join(root, "home"), filepath.Join(root, "work"), lookup, root, false}, t, env}
	w.write("work/.git", "")
	return w
}

// write replaces ROOT in the text.
func (w *world) write(name, text string) string {
	w.t.Helper()
	path := filepath.Join(w.SystemRoot, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", filepath.ToSlash(w.SystemRoot))), 0o600); err != nil {
		w.t.Fatal(err)
	}
	return path
}

// expect compares in a form that is the same on every system.
func (w *world) expect(got any, want string) {
	w.t.Helper()
	if text := filepath.ToSlash(strings.ReplaceAll(fmt.Sprint(got), w.SystemRoot, "ROOT")); text != want {
		w.t.Errorf("\n got %s\nwant %s", text, want)
	}
}

func summary(entries []*Entry) string {
	var lines []string
	for _, e := range entries {
		line := fmt.Sprintf("%s %s %s%s", e.Name, e.Transport, strings.Join(e.Argv(), ","), e.URL)
		if e.Disabled {
			line += " off"
		}
		if e.NeedsApproval() {
			line += " ask"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}
