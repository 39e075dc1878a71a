package proc

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// shim makes a batch file like npm's, with the shell script that npm puts beside it.
func shim(t *testing.T, name string) (env []string) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(t.TempDir(), "Program Files (x86) & Co")
	writeProgram(t, filepath.Join(folder, strings.TrimSuffix(name, filepath.Ext(name))), "#!/bin/sh\n")
	writeProgram(t, filepath.Join(folder, name), "@ECHO OFF\r\n\""+self+"\" "+echoArgs+" %*\r\n")
	return append(withVariable(os.Environ(), "PATH", folder), "X=expanded")
}

func TestBatchFilesGetTheirArgumentsAsText(t *testing.T) {
	for _, name := range []string{"npx.cmd", "npx.bat"} {
		env := shim(t, name)
		for _, args := range [][]string{
			{"-y", "@scope/name@1.2", "", "two words", `C:\a folder\`, `C:\plain\`, "tab\there", "héllo ☃"},
			{"a&b", "a&echo.RAN", "a|b", "a>b", "<a", "(a)", "^", "a^b^^", "!X!", "a,b;c=d"},
			{`"quoted"`, `say "a b" twice`, `"&echo.RAN&"`, `{"url":"a&b c","n":[1, 2]}`, `\"a\\" \`, `""`, `" ^ "`},
		} {
			got, err := output(t, Command{Args: append([]string{"npx"}, args...), Env: env, Dir: t.TempDir()})
			var arrived []string
			if err != nil || json.Unmarshal([]byte(got), &arrived) != nil || !slices.Equal(arrived, args) {
				t.Errorf("%s %q: got %s, %v", name, args, got, err)
			}
		}
	}
}

func TestWhatABatchFileCannotTakeIsRefusedByName(t *testing.T) {
	env := shim(t, "npx.cmd")
	for arg, want := range map[string]string{
		"a\r\necho RAN": "argument 2 holds a line break", `a"&echo.RAN`: "argument 2 holds an unpaired quote",
		"%X%": "argument 2 holds a % sign", strings.Repeat("x", maxBatchLine): "over the 8000 characters",
	} {
		if got, err := output(t, Command{Args: []string{"npx", "-y", arg}, Env: env}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q: got %q, %v", arg, got, err)
		}
	}
}

func TestNodesOwnNpxTakesAnyArgument(t *testing.T) {
	env := shim(t, "npx.cmd")
	folder, _ := variable(env, "PATH")
	self, _ := os.Executable()
	program, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	writeProgram(t, filepath.Join(folder, "node.exe"), string(program))
	writeProgram(t, filepath.Join(folder, `node_modules\npm\bin\npx-cli.js`), "")
	if got, err := output(t, Command{Args: []string{"npx", "%X%", `a"b`}, Env: env}); got != `["%X%","a\"b"]`+"\n" {
		t.Errorf("got %s, %v", got, err)
	}
}
