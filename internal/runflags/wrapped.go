package runflags

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcptend/mcptend/internal/keeper"
)

// Unwrap sees through "mcptend run FLAGS [--] COMMAND...". The command is a
// suffix of argv. If argv is anything else, or its flags are wrong, Unwrap
// returns the default options and argv itself.
func Unwrap(argv []string) (options Options, command []string, wrapped bool, err error) {
	defaults := Options{Settings: keeper.Defaults()}
	if len(argv) < 2 || argv[1] != "run" || !isOurs(argv[0]) {
		return defaults, argv, false, nil
	}
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	parsed := Bind(flags)
	if err = flags.Parse(argv[2:]); err == nil && flags.Arg(0) == "" {
		err = errors.New("missing the server's command")
	}
	if err != nil {
		return defaults, argv, true, fmt.Errorf("mcptend run: %w", err)
	}
	return *parsed, argv[len(argv)-flags.NArg():], true, nil
}

// Flag is one flag as it was written.
type Flag struct {
	Name  string
	Words []string
}

// Split groups the words of flags that Parse accepts, up to any "--".
func Split(words []string) (split []Flag) {
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	Bind(flags)
	for len(words) > 0 && words[0] != "--" {
		name, _, joined := strings.Cut(strings.TrimPrefix(words[0], "--"), "=")
		length := 1
		if flag := flags.Lookup(name); flag != nil && flag.NoOptDefVal == "" && !joined {
			length = min(2, len(words))
		}
		split, words = append(split, Flag{name, words[:length:length]}), words[length:]
	}
	return split
}

// programName reads a path of any system, since configs travel between them.
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// isOurs goes by the program and never by its arguments, since
// "conda run --name X -- Y" has the same shape. A download's name may have a suffix.
func isOurs(path string) bool {
	if strings.HasPrefix(programName(path), "mcptend") {
		return true
	}
	self, err := os.Executable()
	if err != nil || !filepath.IsAbs(path) {
		return false
	}
	if strings.HasPrefix(filepath.ToSlash(path), "//") { // to look at a share is to log in to it
		return strings.EqualFold(path, self)
	}
	mine, err := os.Stat(self)
	theirs, theirErr := os.Stat(path)
	return err == nil && theirErr == nil && os.SameFile(mine, theirs)
}
