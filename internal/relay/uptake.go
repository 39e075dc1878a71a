package relay

import (
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// A call must not overtake the roots that it is meant to run under. A host is
// slow enough after its own opening, but a replacement has calls waiting.

// rootsUptake is how long a server has to put roots into effect. It sends no
// word of that, and the filesystem server first looks at each on disk.
const rootsUptake = 250 * time.Millisecond

// uptake holds requests back while a process gets its roots.
type uptake struct {
	asked   bool // at any time
	due     bool // the next roots that it gets are news to it
	holding bool
	until   time.Duration
}

// rootsQuestion is where a Memory notes that the server asks for roots as it starts.
func (s *session) rootsQuestion() string { return wire.ListRoots + " " + s.signature }

// noteRootsAsked learns from a request for roots that no call can have caused.
func (r *Relay) noteRootsAsked() {
	s := r.server
	if !s.uptake.asked && r.session.hello != nil && (len(s.customers) == 0 || r.session.isFilesystemServer()) {
		r.session.asksRoots = true
		r.keep(r.session.rootsQuestion(), wire.NewResult(wire.Int(0), wire.Object()))
	}
	s.uptake.asked = true
}

// expectRoots follows a replayed handshake.
func (r *Relay) expectRoots() {
	if !r.inputEnded && (r.session.asksRoots || r.options.Memory[r.session.rootsQuestion()] != nil) {
		r.server.uptake = uptake{asked: r.server.uptake.asked, due: true, holding: true, until: r.now + rootsPatience}
	}
}

func (r *Relay) gaveRoots() {
	if u := &r.server.uptake; u.due {
		u.due, u.holding, u.until = false, true, r.now+rootsUptake
	}
}

func (r *Relay) refusedRoots() { r.server.uptake = uptake{asked: true} }

// InputEnded reports that a private server's host will send nothing more, so
// that what it has sent need not wait for its roots.
func (r *Relay) InputEnded(now time.Duration) []Effect {
	if r.now, r.inputEnded = now, true; r.server != nil {
		r.refusedRoots()
	}
	return r.done()
}

// endUptake follows every event.
func (r *Relay) endUptake() {
	if r.server == nil || !r.server.uptake.holding || r.now < r.server.uptake.until {
		return
	}
	if r.server.uptake.holding = false; !r.server.uptake.asked { // it has lost the habit
		r.session.asksRoots = false
		r.keep(r.session.rootsQuestion(), nil)
	}
}
