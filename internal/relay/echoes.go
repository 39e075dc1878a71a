package relay

import "github.com/mcptend/mcptend/internal/wire"

// Bounds on what is kept to recognise echoes.
const (
	echoDepth = 16
	maxEchoed = 16 << 10
)

// echoes tells a message that has text glued to it from a log line that quotes
// one, as in "received: {...}" or "sending: {...}".
type echoes struct {
	written [echoDepth]wire.Value // the latest small lines of the process's input
	next    int
	seen    bool       // it has logged something that can only have been its input
	quoted  wire.Value // its last line, if that was glued
}

func (e *echoes) wrote(line wire.Value) {
	if len(line) <= maxEchoed {
		e.written[e.next], e.next = line, (e.next+1)%echoDepth
	}
}

// isEcho recognises a server that logs its input.
func (s *server) isEcho(line wire.Line) bool {
	m := &line.Messages[0]
	if req := s.pending[m.ID.Key()]; m.Method == wire.Initialized || req != nil && req.method == m.Method {
		s.echoes.seen = s.echoes.seen || m.Method != wire.Ping
		return true
	}
	// Both sides count from 0 or 1, so their pings and empty answers can be alike.
	if !s.echoes.seen && (m.Kind == wire.Response || m.Method == wire.Ping) || len(line.Raw) > 2*maxEchoed {
		return false
	}
	said := line.Raw.Canonical()
	for i, written := range s.echoes.written {
		if written != nil && written.Canonical() == said {
			if m.Kind == wire.Response { // the server's own answer may look the same
				s.echoes.written[i] = nil
			}
			return true
		}
	}
	return false
}

// repeats recognises the message that a server's log line has just quoted. The
// host has had it from there.
func (e *echoes) repeats(line wire.Line) bool {
	quoted := e.quoted
	if e.quoted = nil; line.Glued && len(line.Raw) <= maxEchoed {
		e.quoted = line.Raw
	}
	return quoted != nil && !line.Glued && len(line.Raw) <= 2*maxEchoed && line.Raw.Canonical() == quoted.Canonical()
}
