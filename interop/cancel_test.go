//go:build interop && unix

package interop

import "testing"

func TestCancelEndsTheRequestAndNotTheServer(t *testing.T) {
	eachPairing(t, fixtures, func(t *testing.T, p pairing) {
		s := p.start(t)
		pid := s.pid()
		s.beginLong().cancel()
		s.awaitNote("cancelled")
		s.wantEcho("after the cancel")
		s.wantSameProcess(pid)
		s.wantNoComplaints()
	})
}

// This server goes on reporting progress for a cancelled call.
func TestProgressAfterCancelIsDropped(t *testing.T) {
	eachPairing(t, []*server{everything}, func(t *testing.T, p pairing) {
		s := p.start(t, "--grace", "500ms") // its timers keep it running after EOF
		pid := s.pid()
		const tool = "trigger-long-running-operation"
		s.begin(tool, arguments{"duration": 4, "steps": 2}).wantProgress(1).cancel()
		// Its timers fire in order, so the cancelled call's last step comes before this one's first.
		s.beginLong().cancel()
		s.wantEcho("after the cancel")
		s.wantSameProcess(pid)
		s.wantNoComplaints()
	})
}

// cancelThread cancels a tool that waits in a thread, and lets the thread end
// only after the server has served another call.
func (s *session) cancelThread(forwarded bool) {
	s.t.Helper()
	s.begin("wait_in_thread", arguments{}).wantProgress(3).cancel()
	if forwarded {
		s.awaitNote("cancelled")
	}
	s.wantEcho("while the thread runs")
	s.touch("release")
	s.awaitNote("finished")
}

func TestCallAfterCancelledThreadSucceeds(t *testing.T) {
	eachPairing(t, []*server{python1, python2}, func(t *testing.T, p pairing) {
		s := p.start(t)
		s.cancelThread(true)
		s.wantEcho("after the thread")
		s.wantClientConsulted()
		s.wantNoComplaints()
	})
}

func TestHiddenCancelKeepsTheProcess(t *testing.T) {
	eachPairing(t, []*server{python1}, func(t *testing.T, p pairing) {
		s := p.start(t, "--cancel", "hide")
		pid := s.pid()
		s.cancelThread(false)
		s.wantEcho("after the thread")
		s.wantSameProcess(pid)
		if s.noted("cancelled") {
			t.Error("the server saw the cancel")
		}
		s.wantNoComplaints()
	})
}

// The tests above prove something only while the pinned SDKs have these faults.
func TestWithoutMcptendACancelDoesHarm(t *testing.T) {
	t.Parallel()
	s := pairing{python1, handshake, connectTS}.startBare(t)
	s.cancelThread(true)
	if len(s.complaints()) == 0 {
		t.Error("the client accepted the answer to a cancelled request")
	}
	s.begin("echo", arguments{"message": "after the thread"}).wantError("Connection closed")
}
