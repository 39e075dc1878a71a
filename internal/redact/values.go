package redact

import "strings"

const (
	spaces = " \t\r\n"
	quotes = "\"'`"
)

// maskUserInfo hides the password in scheme://user:password@host, or the user
// if it stands alone, which is how tokens are passed.
func maskUserInfo(s string) string {
	out := splicer{text: s}
	for i := 0; i < len(s); {
		end := skipUntil(s, i, spaces+`"`)
		if from, to := findUserInfo(s[i:end]); from < to {
			out.replace(i+from, i+to, Mask)
			end = i + to // the same word may hold another URL
		}
		i = end + 1
	}
	return out.String()
}

// findUserInfo returns the span of the first secret user information in word.
func findUserInfo(word string) (from, to int) {
	for offset := 0; ; {
		n := strings.Index(word[offset:], "://")
		if n < 0 {
			break
		}
		isWeb := strings.Contains(strings.ToLower(word[max(offset, offset+n-len("https")):offset+n]), "http")
		offset += n + len("://")
		rest, _, _ := strings.Cut(word[offset:], "://")
		if from, to := findURLSecret(rest, isWeb); from < to {
			return offset + from, offset + to
		}
	}
	// MySQL's user:password@tcp(host) has no scheme.
	if at := strings.Index(word, "@tcp("); at >= 0 {
		return strings.IndexByte(word[:at], ':') + 1, at
	}
	// Nor has Oracle's user/password@//host.
	if at := strings.Index(word, "@//"); at >= 0 {
		return strings.IndexByte(word[:at], '/') + 1, at
	}
	return 0, 0
}

// findURLSecret takes a URL without its scheme.
func findURLSecret(url string, isWeb bool) (from, to int) {
	authority := url[:skipUntil(url, 0, "/?#")]
	user, port, hasColon := strings.Cut(authority, ":")
	at := strings.LastIndexByte(authority, '@')
	isDrive := len(user) == 1 && port == ""
	mayHavePassword := hasColon && !isDrive && !strings.ContainsAny(user, "[@")
	if mayHavePassword && at < 0 && (port == "" || !isDigit(port[0])) { // no port, so a password with an unescaped slash
		at = strings.IndexByte(url, '@')
	}
	if mayHavePassword && !isWeb { // a database's path holds no @, and its password anything
		at = max(at, strings.LastIndexByte(url[:skipUntil(url, 0, "?")], '@'))
	}
	switch {
	case at < 0 || url[:at] == "git":
		return 0, 0
	case len(user) < at:
		return len(user) + 1, at
	}
	return 0, at
}

// maskNamedValues hides each value that the name before it gives away.
func maskNamedValues(s string) string {
	out := splicer{text: s}
	previous := ""
	for i := 0; i < len(s); {
		end := skip(s, i, isNameByte)
		if end == i {
			i++
			continue
		}
		name := s[i:end]
		if from, to := findValue(s, i, end, isEnvFlag(previous)); from < to {
			out.replace(from, to, maskValue(s[from:to]))
			end = to
		}
		previous, i = name, end
	}
	return out.String()
}

// findValue returns the span of the secret, if any, that follows the name s[start:end].
func findValue(s string, start, end int, isVariable bool) (from, to int) {
	name := s[start:end]
	afterQuote := end + len(quoteAt(s, end))
	next := skip(s, afterQuote, isBlank)
	switch {
	case next == len(s), name == "KEY" && s[end:skip(s, end+1, isAlnum)] == "=VALUE": // a usage line's placeholder
	case s[next] == '=' && (isVariable || isSecretName(name)):
		if next > afterQuote {
			return valueAt(s, skip(s, next+1, isBlank), spaces+quotes+";")
		}
		return valueAt(s, next+1, assignmentEnds(s[:start]))
	case s[next] == ':' && isSecretName(name):
		return fieldValue(s, start, next+1, afterQuote > end)
	case isFlag(name) && isSecretName(name), strings.EqualFold(name, "bearer"):
		return flagValue(s, end, afterQuote)
	}
	return 0, 0
}

// assignmentEnds says what ends the value of an unquoted NAME=value, given the text before it.
func assignmentEnds(before string) string {
	switch {
	case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"):
		return spaces + quotes + "&#"
	case strings.HasSuffix(before, ";"):
		return "\r\n;" + quotes // a connection string's values may hold spaces
	case before != "" && strings.Contains(quotes, before[len(before)-1:]):
		return "\r\n" + before[len(before)-1:]
	}
	return spaces + quotes + ";"
}

// fieldValue finds the value of a JSON field or a header, from just after the colon.
func fieldValue(s string, nameStart, i int, quotedName bool) (from, to int) {
	if quotedName {
		i = skip(s, i, func(c byte) bool { return strings.IndexByte(spaces, c) >= 0 })
		if strings.HasPrefix(s[i:], "[") {
			return i + 1, skipUntil(s, i, "]")
		}
		if strings.HasPrefix(s[i:], "{") {
			return 0, 0 // its own fields are judged by their names
		}
		return valueAt(s, i, spaces+",}]")
	}
	// The colon in registry/auth:1.2, or in https://auth:8080, is not a header's.
	isSwitch := nameStart > 0 && s[nameStart-1] == '/' && (nameStart == 1 || isBlank(s[nameStart-2])) // as on Windows
	if nameStart > 0 && !isSwitch && strings.IndexByte(`/\@:`, s[nameStart-1]) >= 0 {
		return 0, 0
	}
	if isImageTag(s[i:skip(s, i, isNameByte)]) {
		return 0, 0
	}
	return valueAt(s, skip(s, i, isBlank), "\r\n"+quotes)
}

func isImageTag(s string) bool {
	version := strings.TrimPrefix(s, "v")
	return s == "latest" || strings.Contains(version, ".") && strings.Trim(version, "0123456789.") == ""
}

// flagValue finds the word after a flag, in a script or in a JSON array.
func flagValue(s string, nameEnd, afterQuote int) (from, to int) {
	i := afterQuote
	if afterQuote > nameEnd && strings.HasPrefix(s[i:], ",") {
		i++
	}
	i = skip(s, i, func(c byte) bool { return c == '\\' || strings.IndexByte(spaces, c) >= 0 })
	if i == afterQuote {
		return 0, 0
	}
	if s[i-1] == '\\' {
		i-- // not a line continuation: it escapes the value's first byte
	}
	from, to = valueAt(s, i, spaces+quotes+";")
	if value := s[from:to]; isFlag(value) || strings.HasPrefix(value, "--") {
		return 0, 0
	}
	return from, to
}

// valueAt returns the span of the value at i: what its quotes hold, or else
// everything up to one of ends.
func valueAt(s string, i int, ends string) (from, to int) {
	quote := quoteAt(s, i)
	if quote == "" {
		return i, skipUntil(s, i, ends)
	}
	from = i + len(quote)
	for to = from; to < len(s); to++ {
		if strings.HasPrefix(s[to:], quote) {
			return from, to
		}
		if s[to] == '\\' {
			to++
		}
	}
	return from, len(s)
}

// quoteAt returns the quote at i with the backslashes that escape it, as in
// JSON nested in a JSON string, or "" if there is none.
func quoteAt(s string, i int) string {
	end := skip(s, i, func(c byte) bool { return c == '\\' })
	if end < len(s) && strings.IndexByte(quotes, s[end]) >= 0 {
		return s[i : end+1]
	}
	return ""
}
