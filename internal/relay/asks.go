package relay

import (
	"fmt"

	"github.com/mcptend/mcptend/internal/wire"
)

// ask is a request from the server to a host, such as an elicitation.
type ask struct {
	host    *host
	id      wire.Value // as the server spelled it
	hostID  wire.Value // as the host knows it
	token   wire.Key
	engages bool // a rest would cut it off
	isRoots bool
	// then receives the answer to our own request, which has no id.
	then func(answer *wire.Message)
}

func (r *Relay) askHost(m *wire.Message, batch *wire.Packet) {
	if m.Method == wire.ListRoots {
		r.noteRootsAsked()
	}
	switch {
	case r.options.Shared && m.Method == wire.Ping:
		r.toServer(wire.NewResult(m.ID, wire.Object()), nil)
		return
	case r.options.Shared && m.Method == wire.ListRoots:
		r.askedForRoots(m)
		return
	}
	h, why := r.askee(m)
	if h == nil {
		r.drop(m.Raw, fmt.Sprintf("the server's %.100s, which got an error: %s", m.Method, why))
		r.toServer(wire.NewError(m.ID, wire.InvalidRequest, why), batch)
		return
	}
	a := &ask{host: h, id: m.ID.Clone(), token: m.Token().Key(), engages: m.Method != wire.Ping, isRoots: m.Method == wire.ListRoots}
	// Each process counts from the start again, and an answer that was meant
	// for its predecessor must not pass for its own.
	if a.hostID = a.id; r.processes > 1 || r.options.Shared {
		a.hostID = r.newID()
	}
	r.server.asks[a.hostID.Key()] = a
	if r.options.Shared {
		r.noteElicitations(h, m)
	}
	r.toHost(h, m.Raw.Replace(translate(m.ID, a.hostID)), batch)
}

func (r *Relay) askee(m *wire.Message) (*host, string) {
	switch h, why := r.owner(m); {
	case len(r.server.asks) >= maxOpen:
		return nil, "too many requests are already waiting for the client"
	case h != nil && h.mute:
		return nil, "its client has gone"
	default:
		return h, why
	}
}

func (r *Relay) answerAsk(h *host, m *wire.Message, batch *wire.Packet) {
	var a *ask
	if r.server != nil {
		a = r.server.asks[m.ID.Key()]
	}
	if a == nil || a.host != h {
		r.drop(m.Raw, "an answer from the host that the server does not await")
		return
	}
	delete(r.server.asks, m.ID.Key())
	if a.then != nil {
		a.then(m)
		return
	}
	if a.isRoots {
		r.gaveRoots()
	}
	if m.Task != nil && r.options.Shared {
		r.claimHostTask(h, m.Task.Text())
	}
	r.toServer(m.Raw.Replace(translate(m.ID, a.id)), batch)
}

func (r *Relay) progressFromHost(h *host, m *wire.Message, batch *wire.Packet) {
	token := m.Params.Get("progressToken").Key()
	if token == "" || r.congested() || r.findAsk(func(a *ask) bool { return a.host == h && a.token == token }) == nil {
		r.drop(m.Raw, "progress from the host that the server does not await")
		return
	}
	r.toServer(m.Raw, batch)
}

// cancelFromServer withdraws an ask or, in the stateless era, ends a listen.
func (r *Relay) cancelFromServer(m *wire.Message, batch *wire.Packet) {
	id := m.Params.Get("requestId")
	if a := r.findAsk(func(a *ask) bool { return a.id != nil && a.id.Key() == id.Key() }); a != nil {
		delete(r.server.asks, a.hostID.Key())
		r.toHost(a.host, m.Raw.Replace(translate(id, a.hostID)), batch)
	} else if req := r.openListen(id); req != nil && r.server.held && r.server.closed {
		r.drop(m.Raw, "the end of a listen that the next process takes up")
	} else if req != nil {
		req.listen = listen{ended: true}
		r.toHost(req.host, m.Raw.Replace(translate(id, req.id), req.listenEdit(m)), batch)
	} else {
		r.drop(m.Raw, "a cancel from the server for a request that is not open")
	}
}

func (r *Relay) findAsk(matches func(*ask) bool) *ask {
	if r.server != nil {
		for _, a := range r.server.asks {
			if matches(a) {
				return a
			}
		}
	}
	return nil
}

func (r *Relay) sortedAsks() (asks []*ask) {
	if r.server != nil {
		for _, key := range sortedKeys(r.server.asks) {
			asks = append(asks, r.server.asks[key])
		}
	}
	return asks
}

// cancelAsks tells hosts that nobody awaits their answers any more.
func (r *Relay) cancelAsks() {
	for _, a := range r.sortedAsks() {
		a.host.roots = hostRoots{}
		r.toHost(a.host, wire.NewCancel(a.hostID, "the server's process has ended"), nil)
	}
}

func (r *Relay) refuseAsksTo(h *host) {
	for _, a := range r.sortedAsks() {
		if a.host == h {
			delete(r.server.asks, a.hostID.Key())
			if a.id != nil {
				r.toServer(wire.NewError(a.id, wire.InvalidRequest, "the client has gone"), nil)
			}
		}
	}
}
