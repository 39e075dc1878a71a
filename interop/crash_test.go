//go:build interop && unix

package interop

import (
	"syscall"
	"testing"
)

func TestCrashCostsTheCallsInFlight(t *testing.T) {
	eachPairing(t, fixtures, func(t *testing.T, p pairing) {
		s := p.start(t)
		bystander := s.beginLong()
		s.begin("crash", arguments{}).wantError("status 3", "the fixture's last words", "unknown")
		bystander.wantError("status 3")
		s.wantEcho("after the crash")
		s.wantClientConsulted()
		if n := len(s.notes("crashes")); n != 1 {
			t.Errorf("the fatal call ran %d times", n)
		}
		s.wantNoComplaints()
	})
}

func TestServerKilledDuringACall(t *testing.T) {
	eachPairing(t, []*server{python1, everything}, func(t *testing.T, p pairing) {
		s := p.start(t)
		c := s.beginLong()
		s.signal(s.pid(), syscall.SIGKILL)
		c.wantError("unknown")
		s.wantEcho("after the kill")
		s.wantClientConsulted()
		s.wantNoComplaints()
	})
}

func TestServerKilledBetweenCalls(t *testing.T) {
	eachPairing(t, []*server{python2, filesystem}, func(t *testing.T, p pairing) {
		s := p.start(t)
		s.wantEcho("before the kill")
		old := s.tree()
		s.signal(old[0], syscall.SIGKILL)
		s.await("a new server", func() bool { return s.pid() != old[0] })
		s.wantEcho("after the kill")
		// Of the old tree only the keeper, which comes last, may remain.
		s.awaitGone(old[:len(old)-1])
		s.wantNoComplaints()
	})
}
