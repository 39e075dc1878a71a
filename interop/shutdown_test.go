//go:build interop && unix

package interop

import (
	"syscall"
	"testing"
)

func TestShutdown(t *testing.T) {
	eachPairing(t, allServers, func(t *testing.T, p pairing) {
		s := p.start(t)
		s.wantEcho("before the end")
		tree, starts := s.tree(), len(s.pids())
		if len(tree) == 0 {
			t.Fatal("cannot find the server's processes")
		}
		if err := s.close(); err != nil {
			t.Errorf("closing: %v", err)
		}
		s.awaitGone(append(tree, s.child()))
		if p.server != everything && p.server != filesystem && !s.noted("cleaned") {
			t.Error("the server did not get to clean up")
		}
		if len(s.pids()) != starts {
			t.Errorf("a server was started during the shutdown: %v", s.pids())
		}
		s.wantNoComplaints()
	})
}

func TestCleanUpOutlastsTheHost(t *testing.T) {
	endings := map[string]func(*session){
		// Each SDK ends its child if closing stdin is not enough.
		"close":   func(s *session) { _ = s.close() },
		"signals": func(s *session) { s.signal(s.child(), syscall.SIGINT, syscall.SIGTERM) },
		"kill":    func(s *session) { s.signal(s.child(), syscall.SIGKILL) },
	}
	t.Parallel()
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			eachPairing(t, []*server{python1, goSDK}, func(t *testing.T, p pairing) {
				s := p.start(t)
				s.wantEcho("before the end")
				s.touch("hold")
				s.wantCleanUpAfter(end)
			})
		})
	}
}

// wantCleanUpAfter lets the server finish cleaning up only once the host's child has gone.
func (s *session) wantCleanUpAfter(end func(*session)) {
	s.t.Helper()
	tree := s.tree()
	end(s)
	s.awaitGone([]int{s.child()})
	s.awaitNote("cleaning")
	s.letGo()
	s.awaitGone(tree)
	if !s.noted("cleaned") {
		s.t.Error("the server was ended during its clean-up")
	}
}

// This server ignores EOF for as long as it has a timer running.
func TestServerThatIgnoresEOFIsEnded(t *testing.T) {
	eachPairing(t, []*server{everything}, func(t *testing.T, p pairing) {
		s := p.start(t, "--grace", "500ms")
		s.begin("toggle-simulated-logging", arguments{}).wantText("Started")
		tree := s.tree()
		if err := s.close(); err != nil {
			t.Errorf("closing: %v", err)
		}
		s.awaitGone(tree)
	})
}
