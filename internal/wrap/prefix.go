package wrap

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/mcptend/mcptend/internal/hostfile"
	"github.com/mcptend/mcptend/internal/hosts"
	"github.com/mcptend/mcptend/internal/redact"
	"github.com/mcptend/mcptend/internal/runflags"
)

var errShape = errors.New(`its command is not written as "mcptend run FLAGS -- COMMAND"; edit it by hand`)

// prefixOf returns the words in front of the server's own command. It also finds
// them beside an error, where it can, so that a wrong flag does not bar unwrapping.
func prefixOf(e *hosts.Entry) (prefix []string, err error) {
	argv := e.Argv()
	_, command, wrapped, err := runflags.Unwrap(argv)
	if !wrapped {
		return nil, nil
	}
	length := len(argv) - len(command)
	if err != nil {
		length = slices.Index(argv, "--") + 1
	}
	if length == 0 || length == len(argv) || argv[length] == "" || e.CommandNode.Is(hostfile.Array) && length >= len(e.CommandNode.Children) {
		return nil, errShape
	}
	return argv[:length], err
}

// newPrefix returns the words for an entry that has the old ones, if any. Given
// flags replace those of the same names, and the others stay.
func newPrefix(e *hosts.Entry, old []string, binary string, given []runflags.Flag) ([]string, error) {
	joined, flags := e.ArgsNode == nil && !e.CommandNode.Is(hostfile.Array), []runflags.Flag{}
	if old != nil {
		joined, flags = addedArgs(old), runflags.Split(old[2:])
		if includes(flags, given) {
			return slices.Concat([]string{binary}, old[1:]), nil
		}
	}
	flags = append(slices.DeleteFunc(flags, func(f runflags.Flag) bool { return hasFlag(given, f.Name) }), given...)
	name, others := nameFor(e), []string{}
	for _, flag := range flags {
		if flag.Name != "name" {
			others = append(others, flag.Words...)
		} else if name = flag.Words[len(flag.Words)-1]; len(flag.Words) == 1 {
			name = strings.TrimPrefix(name, "--name=")
		}
	}
	words := []string{"--name", name}
	if joined {
		words = []string{"--name=" + name}
	}
	words = append(words, others...)
	_, err := runflags.Parse(words)
	return slices.Concat([]string{binary, "run"}, words, []string{"--"}), err
}

func hasFlag(flags []runflags.Flag, name string) bool {
	return slices.ContainsFunc(flags, func(f runflags.Flag) bool { return f.Name == name })
}

// includes reports whether the given flags are set already, and as given.
func includes(flags, given []runflags.Flag) bool {
	return !slices.ContainsFunc(given, func(f runflags.Flag) bool { return !slices.Equal(wordsOf(flags, f.Name), wordsOf(given, f.Name)) })
}

func wordsOf(flags []runflags.Flag, name string) (words []string) {
	for _, flag := range flags {
		if flag.Name == name {
			words = append(words, flag.Words...)
		}
	}
	return words
}

// nameFor is the entry's name, less what run refuses or the host would expand.
func nameFor(e *hosts.Entry) string {
	const maxName = 200
	expands := e.Document.Host.Expands(e.Name)
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || redact.Line(string(r)) != string(r) || expands && strings.ContainsRune("${}~`", r) {
			return '_'
		}
		return r
	}, e.Name))
	return string(name[:min(len(name), maxName)])
}
