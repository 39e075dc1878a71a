package redact

import (
	"slices"
	"strings"
)

// tokenPrefixes begin the credentials of well-known services. "eyJ" begins any JWT.
var tokenPrefixes = []string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
	"github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxc-", "xoxd-", "xoxp-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.",
	"hf_", "npm_", "pypi-", "ntn_", "secret_", "lin_api_", "sbp_", "figd_", "tvly-", "pplx-", "dop_v1_", "SG.", "eyJ",
}

const (
	minAfterPrefix = 8
	minRandom      = 24
	minHex         = 32
)

// maskTokens hides words that look like credentials wherever they stand.
func maskTokens(s string) string {
	out := splicer{text: s}
	for i := 0; i < len(s); {
		end := skipUntil(s, i, spaces+quotes)
		if word := maskWord(s[i:end]); word != s[i:end] {
			out.replace(i, end, word)
		}
		i = end + 1
	}
	return out.String()
}

func maskWord(word string) string {
	if isBase64(word) {
		return Mask
	}
	out := splicer{text: word}
	// Folders are often named by hashes, so in a path only a known prefix counts.
	isURL := strings.Contains(word, "://") && !strings.Contains(word, "file://")
	inPath := !isURL && strings.ContainsAny(word, `/\`)
	for i := 0; i < len(word); {
		end := skip(word, i, isTokenByte)
		if startsKnownToken(word[i:]) {
			end = skip(word, i, isNameByte)
			out.replace(i, end, Mask)
		} else if !inPath && isRandom(word[i:end]) && !namesRevision(word[:i]) {
			out.replace(i, end, Mask)
		}
		i = end + 1
	}
	return out.String()
}

func isTokenByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }

// startsKnownToken asks for more than plain words after the prefix, which tells
// a token from npm_config_cache.
func startsKnownToken(word string) bool {
	return slices.ContainsFunc(tokenPrefixes, func(prefix string) bool {
		rest, found := strings.CutPrefix(word, prefix)
		if !found {
			return false
		}
		if rest = rest[:skip(rest, 0, isTokenByte)]; len(rest) < minAfterPrefix {
			return false
		}
		return strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz_-") != "" || len(rest) >= 20 && !strings.ContainsAny(rest, "_-")
	})
}

// namesRevision reports whether the text leads up to a digest or a commit.
func namesRevision(before string) bool {
	return slices.ContainsFunc([]string{"sha256:", "sha512:", "@", "#"}, func(lead string) bool {
		return strings.HasSuffix(before, lead)
	})
}

// isBase64 recognises a whole word in the standard alphabet, whose slashes
// would otherwise pass it off as a path.
func isBase64(word string) bool {
	body := strings.TrimRight(word, "=")
	if skip(body, 0, func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }) < len(body) {
		return false
	}
	if isPath(word) && body == word && !strings.Contains(word, "+") {
		return false
	}
	return body != strings.ToLower(body) && isRandom(body)
}

// isRandom reports whether a word is long and either hexadecimal or changes
// between digits, small letters and capitals more often than names do.
func isRandom(word string) bool {
	if len(word) < minRandom || !strings.ContainsAny(word, "0123456789") {
		return false
	}
	if strings.Trim(word, "0123456789abcdefABCDEF-") == "" {
		return len(word)-strings.Count(word, "-") >= minHex
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		a, b := word[i-1], word[i]
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			changes++
		}
	}
	return changes*4 >= len(word)
}
