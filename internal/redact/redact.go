// Package redact makes text fit to store and to show: it masks what looks like
// a secret, and disarms what a terminal would obey.
//
// Masking is a guess from shape and names, and prefers hiding too much to
// hiding too little. It runs at every start of a server, so it is written as
// plain scans with nothing to compile or initialise.
package redact

import "strings"

// Mask stands in for each secret.
const Mask = "***"

// Args returns a copy of a command line with its secret-looking parts masked.
func Args(args []string) []string {
	if args == nil {
		return nil
	}
	masked := make([]string, len(args))
	previous := ""
	for i, arg := range args {
		masked[i] = maskArg(previous, arg)
		previous = arg
	}
	return masked
}

// Command is Args, and also masks the value of each secret-looking variable of
// env, which a host may have expanded into an argument of any shape.
func Command(args, env []string) []string {
	const shortestSecret = 8
	masked := Args(args)
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && isSecretName(name) {
			for i, arg := range masked {
				masked[i] = strings.ReplaceAll(arg, value, maskValue(value))
			}
		}
	}
	return masked
}

// Text masks the secret-looking parts of free text, such as a shell script, a
// JSON document or an error message.
func Text(s string) string {
	return maskTokens(maskNamedValues(maskUserInfo(s)))
}

// maskArg knows more than Text can: a value runs to the end of its argument,
// whatever spaces and quotes it holds.
func maskArg(previous, arg string) string {
	if isScriptFlag(previous) {
		return Text(arg)
	}
	if isFlag(previous) && isSecretName(previous) && !isFlag(arg) && !strings.HasPrefix(arg, "--") {
		return maskValue(arg)
	}
	if strings.EqualFold(previous, "bearer") && !isFlag(arg) {
		return Mask
	}
	if user, password, _ := strings.Cut(arg, ":"); previous == "--user" && skip(password, 0, isDigit) < len(password) { // not Docker's uid:gid
		return user + ":" + Mask
	}
	name, value, assigns := strings.Cut(arg, "=")
	switch {
	case !assigns || !isName(name):
		return Text(arg)
	case isEnvFlag(previous) || isSecretName(name), len(name) > 2 && isEnvFlag(name[:2]) && isUpper(name[2]):
		return name + "=" + maskValue(value)
	case isFlag(name):
		return name + "=" + maskArg(name, value)
	}
	return Text(arg)
}

// maskValue hides a value that is known by its name to be secret. A value that
// only says where the secret is kept helps the reader and gives nothing away.
func maskValue(value string) string {
	if value == "" || isFileName(value) {
		return value
	}
	return Mask
}

// splicer rebuilds a text with some spans replaced, left to right, and copies
// nothing if none is.
type splicer struct {
	text string
	done int // text[:done] is accounted for in out
	out  strings.Builder
}

func (s *splicer) replace(start, end int, with string) {
	s.out.WriteString(s.text[s.done:start])
	s.out.WriteString(with)
	s.done = end
}

func (s *splicer) String() string {
	if s.done == 0 {
		return s.text
	}
	return s.out.String() + s.text[s.done:]
}

// skip returns the first index from i on whose byte does not match.
func skip(s string, i int, match func(byte) bool) int {
	for i < len(s) && match(s[i]) {
		i++
	}
	return i
}

// skipUntil returns the first index from i on whose byte is one of stops.
func skipUntil(s string, i int, stops string) int {
	if n := strings.IndexAny(s[i:], stops); n >= 0 {
		return i + n
	}
	return len(s)
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool { return isUpper(c) || isLower(c) || isDigit(c) }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }
