package runflags

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcptend/mcptend/internal/keeper"
)

// Unwrap sees through "mcptend run FLAGS [--] COMMAND...". The command is a
// suffix of argv. If argv is anything else, or its flags are wrong, Unwrap
// returns the default options and argv itself.
func Unwrap(argv []string) (options Options, command []string, wrapped bool, err error) {
	defaults := Options{Settings: keeper.Defaults()}
	if len(argv) < 2 || argv[1] != "run" {
		return defaults, argv, false, nil
	}
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	parsed := Bind(flags)
	if err = flags.Parse(argv[2:]); err == nil && flags.Arg(0) == "" {
		err = errors.New("missing the server's command")
	}
	wrapsForm := err == nil && flags.ArgsLenAtDash() == 0 && (argv[2] == "--name" || strings.HasPrefix(argv[2], "--name="))
	switch ours := isOurs(argv[0]); {
	case ours && err != nil:
		return defaults, argv, true, fmt.Errorf("mcptend run: %w", err)
	case ours, wrapsForm && !isEngine(argv[0]):
		return *parsed, argv[len(argv)-flags.NArg():], true, nil
	}
	return defaults, argv, false, nil
}

// programName reads a path of any system, since configs travel between them.
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// isEngine knows the programs to which "run --name X -- Y" means something else.
func isEngine(path string) bool {
	return slices.Contains([]string{"docker", "podman", "nerdctl", "finch", "container"}, programName(path))
}

func isOurs(path string) bool {
	if programName(path) == "mcptend" {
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
