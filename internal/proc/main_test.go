package proc

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"
)

const echoArgs = "echo-args"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == echoArgs || filepath.Ext(os.Args[1]) == ".js") { // the latter as node
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[2:])
		return
	}
	os.Exit(m.Run())
}

// output starts a command, and returns all that it printed.
func output(t *testing.T, command Command) (string, error) {
	t.Helper()
	process, err := Start(command, Ref{Scope: Scope(), Marker: t.Name()}, nil)
	if err != nil {
		return "", err
	}
	defer process.Close()
	process.Stdin.Close()
	stdout, _ := io.ReadAll(process.Stdout)
	stderr, _ := io.ReadAll(process.Stderr)
	process.Wait()
	return string(stdout) + string(stderr), nil
}

func writeProgram(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}
