//go:build interop && unix

package interop

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCalls(t *testing.T) {
	eachPairing(t, allServers, func(t *testing.T, p pairing) {
		s := p.start(t)
		s.wantEcho("\"quotes\" \\ <tags> \n\t\u2028 日本語 🙂")
		s.wantEcho(strings.Repeat("more than a pipe holds ", 50_000))
		s.begin("no-such-tool", arguments{}).wantError("no-such-tool")
		s.wantEcho("still there")
		s.wantNoComplaints()
	})
}

func TestProgressAmidOtherCalls(t *testing.T) {
	eachPairing(t, fixtures, func(t *testing.T, p pairing) {
		s := p.start(t)
		slow := s.beginLong()
		var quick []*call
		for i := range 20 {
			quick = append(quick, s.begin("echo", arguments{"message": fmt.Sprintf("<%d>", i)}))
		}
		for i, c := range quick {
			c.wantText(fmt.Sprintf("<%d>", i))
		}
		s.touch("release")
		slow.wantText("released")
		s.wantNoComplaints()
	})
}

func TestSamplingAndElicitation(t *testing.T) {
	eachPairing(t, append(slices.Clone(fixtures), everything), func(t *testing.T, p pairing) {
		s := p.start(t)
		s.wantClientConsulted()
		s.wantNoComplaints()
	})
}

// wantClientConsulted passes only if the server knows the client's capabilities.
func (s *session) wantClientConsulted() {
	s.t.Helper()
	sample, elicit := "sample", "elicit"
	if s.server == everything {
		sample, elicit = "trigger-sampling-request", "trigger-elicitation-request"
		// It adds these tools only once it has seen the handshake's end.
		s.await("the server to offer "+sample, func() bool {
			return slices.Contains(s.toolNames(), sample)
		})
	}
	s.begin(sample, arguments{"prompt": "Say something."}).wantText("from the model")
	s.begin(elicit, arguments{}).wantText("from the user")
}
