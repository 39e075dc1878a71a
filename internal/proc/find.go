package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// find returns the absolute path of the program that a command names, by the
// command's own PATH and directory.
func find(command Command) (string, error) {
	name := command.Args[0]
	folders, where := []string{""}, ""
	if filepath.Base(name) == name {
		path, ok := variable(command.Env, "PATH")
		if !ok {
			path = defaultPath
		}
		folders, where = filepath.SplitList(path), " on PATH ("+path+")"
	}
	var refused string
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(command.Dir, path))
		}
		if info, err := os.Stat(path); err == nil && isExecutable(path, info) {
			return path, nil
		} else if err == nil && refused == "" {
			refused = path
		}
	}
	if refused != "" {
		return "", &StartError{codeNotExecutable, fmt.Sprintf("%q is not executable. Check its permissions, or name its interpreter first", refused)}
	}
	hint := "Install it, or give its full path"
	if strings.ContainsAny(name, " \t") {
		hint = "If that is a whole command line, give each word as an argument of its own"
	}
	return "", &StartError{codeNotFound, fmt.Sprintf("%q was not found%s. %s", name, where, hint)}
}
