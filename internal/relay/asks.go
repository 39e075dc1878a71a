package relay

import (
	"maps"
	"slices"

	"github.com/mcptend/mcptend/internal/wire"
)

// ask is a request from the server to a host, such as an elicitation.
type ask struct {
	host   *host
	id     wire.Value // as the server spelled it
	hostID wire.Value // as the host knows it
	token  wire.Key
}

func (r *Relay) askHost(m *wire.Message, batch *wire.Packet) {
	h, why := r.askee()
	if h == nil {
		r.drop(m.Raw, "a request from the server: "+why)
		r.toServer(wire.NewError(m.ID, wire.InvalidRequest, why), batch)
		return
	}
	a := &ask{host: h, id: m.ID.Clone(), token: m.Token().Key()}
	// Each process counts from the start again, and an answer that was meant
	// for its predecessor must not pass for its own.
	if a.hostID = a.id; r.processes > 1 {
		a.hostID = r.newID()
	}
	r.server.asks[a.hostID.Key()] = a
	r.toHost(h, m.Raw.Replace(translate(m.ID, a.hostID)), batch)
}

// askee returns the one host that a request from the server can be meant for.
func (r *Relay) askee() (*host, string) {
	switch hosts := r.sortedHosts(); {
	case len(r.server.asks) >= maxOpen:
		return nil, "too many requests are already waiting for the client"
	case len(hosts) == 0:
		return nil, "no client is connected"
	case len(hosts) > 1:
		return nil, "several clients share this server, and the request could be meant for any"
	default:
		return hosts[0], ""
	}
}

func (r *Relay) answerAsk(h *host, m *wire.Message, batch *wire.Packet) {
	if r.server != nil {
		if a := r.server.asks[m.ID.Key()]; a != nil && a.host == h {
			delete(r.server.asks, m.ID.Key())
			r.toServer(m.Raw.Replace(translate(m.ID, a.id)), batch)
			return
		}
	}
	r.drop(m.Raw, "an answer from the host that the server does not await")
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
	if a := r.findAsk(func(a *ask) bool { return a.id.Key() == id.Key() }); a != nil {
		delete(r.server.asks, a.hostID.Key())
		r.toHost(a.host, m.Raw.Replace(translate(id, a.hostID)), batch)
	} else if req := r.openListen(id); req != nil {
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
		for _, key := range slices.Sorted(maps.Keys(r.server.asks)) {
			asks = append(asks, r.server.asks[key])
		}
	}
	return asks
}

// cancelAsks tells hosts that nobody awaits their answers any more.
func (r *Relay) cancelAsks() {
	for _, a := range r.sortedAsks() {
		r.toHost(a.host, wire.NewCancel(a.hostID, "the server's process has ended"), nil)
	}
}

func (r *Relay) refuseAsksTo(h *host) {
	for _, a := range r.sortedAsks() {
		if a.host == h {
			delete(r.server.asks, a.hostID.Key())
			r.toServer(wire.NewError(a.id, wire.InvalidRequest, "the client has gone"), nil)
		}
	}
}
