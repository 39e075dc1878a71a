//go:build unix

package proc

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Names that no machine has, since the system's usual places are searched too.
const (
	tool     = "mcptend-test-npx"
	runner   = "mcptend-test-node"
	viaEnv   = "#!/usr/bin/env " + runner + "\n"
	barePATH = "PATH=/usr/bin:/bin"
)

func says(text string) string { return "#!/bin/sh\necho " + text + "\n" }

func TestWhatIsOffPathIsFoundInTheUsualPlaces(t *testing.T) {
	nvm := func(versions ...string) map[string]string {
		files := map[string]string{}
		for _, v := range versions {
			files[".nvm/versions/node/"+v+"/bin/"+tool], files[".nvm/versions/node/"+v+"/bin/"+runner] = viaEnv, says(v)
		}
		return files
	}
	with := func(files map[string]string, more ...string) map[string]string {
		for pair := range slices.Chunk(more, 2) {
			files[pair[0]] = pair[1]
		}
		return files
	}
	for name, c := range map[string]struct {
		files         map[string]string
		command, want string
	}{
		"local":      {map[string]string{".local/bin/" + tool: says("local")}, tool, "local"},
		"cargo":      {map[string]string{".cargo/bin/" + tool: says("cargo")}, tool, "cargo"},
		"fnm":        {map[string]string{".local/share/fnm/node-versions/v22.1.0/installation/bin/" + tool: says("fnm")}, tool, "fnm"},
		"nvm newest": {nvm("v9.11.2", "v20.9.0", "v20.10.0"), tool, "v20.10.0"},
		"nvm default": {
			with(nvm("v2.0.0", "v18.1.0", "v18.2.0", "v20.9.0"), ".nvm/alias/default", "lts/old\n", ".nvm/alias/lts/old", "18\n"), tool, "v18.2.0",
		},
		"only the interpreter":   {map[string]string{"app/s": viaEnv, ".volta/bin/" + runner: says("volta")}, "app/s", "volta"},
		"the interpreter beside": {nvm("v18.0.0", "v20.0.0"), ".nvm/versions/node/v18.0.0/bin/" + tool, "v18.0.0"},
		"env with options":       {map[string]string{"s": "#!/usr/bin/env -S A=b " + runner + " -x\n", ".bun/bin/" + runner: says("bun")}, "./s", "bun"},
	} {
		home := filepath.Join(t.TempDir(), "my [home]")
		for path, content := range c.files {
			writeProgram(t, filepath.Join(home, path), content)
		}
		if got, err := output(t, Command{Args: []string{c.command}, Env: []string{barePATH, "HOME=" + home}, Dir: home}); got != c.want+"\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestPathIsLeftAloneWhenItWillDo(t *testing.T) {
	home := t.TempDir()
	writeProgram(t, filepath.Join(home, ".local/bin", tool), says("usual"))
	want := filepath.Join(home, "bin", tool)
	writeProgram(t, want, "#!/usr/bin/env sh\n")
	env := []string{barePATH + ":" + filepath.Dir(want), "HOME=" + home}
	if got, err := Find(Command{Args: []string{tool}, Env: env}); got.Path != want || !slices.Equal(got.Env, env) || got.Notes != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatCannotBeFoundIsExplained(t *testing.T) {
	home := t.TempDir()
	writeProgram(t, filepath.Join(home, "script"), viaEnv)
	writeProgram(t, filepath.Join(home, ".nvm/versions/node/v20.0.0/bin/other"), "")
	writeProgram(t, filepath.Join(home, ".cargo/bin/other"), "")
	writeProgram(t, filepath.Join(home, "dos"), "#!/bin/sh\r\n")
	if err := os.WriteFile(filepath.Join(home, "plain"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for command, c := range map[string]struct {
		code int
		want string
	}{
		tool:              {127, `"` + tool + `" was not found on PATH or in the usual places for nvm, Volta, Cargo and other installers (of which these exist: ~/.nvm/versions/node/*/bin, ~/.cargo/bin`},
		"./script":        {127, `needs an interpreter, and "` + runner + `" was not found`},
		"./dos":           {127, `"/bin/sh\r" was not found. The script has Windows line ends`},
		"./.cargo":        {126, "is a directory"},
		"--grace":         {127, "goes before the --"},
		"~/server":        {127, "No shell reads"},
		"DEBUG=1":         {127, "No shell reads"},
		"./plain":         {126, "is not executable"},
		"npx -y @a/b":     {127, `whole command line given as one word: make "npx" the command`},
		"/bin/sh -c true": {127, `whole command line given as one word: make "/bin/sh" the command`},
		"/My Apps/server": {127, `"/My Apps/server" was not found. Install it`},
	} {
		_, err := Find(Command{Args: []string{command}, Env: []string{barePATH, "HOME=" + home}, Dir: home})
		if got, ok := errors.AsType[*StartError](err); !ok || got.Code != c.code || !strings.Contains(got.Reason, c.want) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestProcArgsOfMacOS(t *testing.T) {
	args, env := splitProcArgs([]byte("\x03\x00\x00\x00/bin/x\x00\x00\x00x\x00\x00A=arg\x00B=c\x00\x00\x00ptr_munge=\x00"))
	if !slices.Equal(args, []string{"x", "", "A=arg"}) || !slices.Equal(env, []string{"B=c"}) {
		t.Errorf("got %q and %q", args, env)
	}
	if _, env := splitProcArgs([]byte("\x02\x00\x00\x00/bin/node\x00npm exec\x00\x00\x00\x00\x00B=c\x00\x00")); !slices.Equal(env, []string{"B=c"}) {
		t.Errorf("after a title: got %q", env)
	}
	if args, env := splitProcArgs([]byte("\xff\x00\x00\x00/bin/x\x00cut")); len(args) != 1 || len(env) != 0 {
		t.Errorf("cut short: got %q and %q", args, env)
	}
}
