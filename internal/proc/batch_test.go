package proc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// exposed models cmd.exe, for which every quote counts. It reports whether
// anything in the line would act, or a quote would run on past its end.
func exposed(line string) bool {
	quoted := false
	for _, c := range []byte(line) {
		quoted = quoted != (c == '"')
		if strings.IndexByte("%\r\n\x00\x1a", c) >= 0 || !quoted && strings.IndexByte("&|<>^()", c) >= 0 {
			return true
		}
	}
	return quoted
}

// parseArgv models a program's parser. Runtimes differ on "" inside quotes, so
// that is reported as ambiguous.
func parseArgv(line string) (args []string, ambiguous bool) {
	var word []byte
	begun, quoted, backslashes := false, false, 0
	for i, c := range []byte(line + " ") {
		switch {
		case c == '"':
			word = word[:len(word)-(backslashes+1)/2]
			if backslashes%2 == 1 {
				word = append(word, c)
			} else {
				ambiguous = ambiguous || quoted && strings.HasPrefix(line[i+1:], `"`)
				quoted = !quoted
			}
			begun = true
		case quoted || c != ' ' && c != '\t':
			word, begun = append(word, c), true
		case begun:
			args, word, begun = append(args, string(word)), nil, false
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
	}
	return args, ambiguous
}

func checkBatchQuote(t *testing.T, first, second string) {
	const script = `C:\a (b) & c\x.cmd`
	whole, err := batchLine(script, []string{first, second})
	if err != nil {
		return
	}
	_, line, _ := strings.Cut(strings.TrimSuffix(whole, `"`), `/s /c "`) // as /s strips the outer quotes
	if got, ambiguous := parseArgv(line); exposed(line) || ambiguous || !slices.Equal(got, []string{script, first, second}) {
		t.Fatalf("%q and %q became %s, read as %q (exposed %v, ambiguous %v)", first, second, line, got, exposed(line), ambiguous)
	}
}

func FuzzBatchQuote(f *testing.F) {
	for _, seed := range []string{"", "a&b", `C:\a b\`, `"&" \"a b\\" ^`, "%X%", "a\nb", "lone \xed\xa0\x80 surrogate"} {
		f.Add(seed, seed)
	}
	f.Fuzz(checkBatchQuote)
}

func TestBatchQuoteSatisfiesBothReaders(t *testing.T) {
	const alphabet = "\"\"\"\\\\  \ta&|^(<!,="
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		text := make([]byte, random.IntN(10))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	for range 100_000 {
		checkBatchQuote(t, word(), word())
	}
}
