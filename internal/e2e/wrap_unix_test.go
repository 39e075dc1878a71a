//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWrapAsksAtATerminal(t *testing.T) {
	box := installed(t, "bin")
	path := putConfig(t, box, ".cursor/mcp.json", bareConfig)
	for _, answer := range []string{"", "y"} {
		term := atTerminal(t, box, "wrap")
		term.await("[y/N]")
		term.press(answer + "\n")
		_, status := term.wait()
		equal(t, "success", status == 0, answer == "y")
		equal(t, "changed", configText(t, path) != bareConfig, answer == "y")
	}
}

func TestAWriteThatFailsHalfwayLeavesTheOldFile(t *testing.T) {
	box := installed(t, "bin")
	// The backup fits under the limit, whether a block has 512 bytes or 1024.
	var entries []string
	for i := range 150 {
		entries = append(entries, fmt.Sprintf(`"%d":{"command":"x"}`, i))
	}
	original := `{"mcpServers":{` + strings.Join(entries, ",") + "}}"
	path := putConfig(t, box, ".cursor/mcp.json", original)
	output, _ := box.Program("sh", "-c", `ulimit -f 8; exec "$@"`, "sh", box.Binary, "wrap", "--yes").CombinedOutput()
	contains(t, "the output", string(output), "was left alone: file too large")
	equal(t, "the file", configText(t, path), original)
	files, _ := os.ReadDir(filepath.Dir(path))
	equal(t, "files in its folder", len(files), 1)
}
