package relay

import (
	"fmt"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// FromHost takes a line that a host wrote.
func (r *Relay) FromHost(now time.Duration, id HostID, line wire.Line) []Effect {
	r.now = now
	h := r.hosts[id]
	if h == nil {
		return r.done()
	}
	switch h.lastLine = line.Offset; {
	case line.Fault == wire.Oversize:
		r.drop(nil, "a line from the host over --max-message")
		batch := batchOf(line.Packet)
		for i := range line.Messages {
			r.oversizeFromHost(h, &line.Messages[i], batch)
		}
	case line.Fault == wire.Broken || line.Fault == wire.Cut:
		r.drop(line.Raw, "a line from the host that is not JSON")
		r.toHost(h, wire.NewError(nil, wire.ParseError, "that line is not JSON. Send one JSON-RPC message a line."), nil)
	case len(line.Messages) == 0:
		r.invalidFromHost(h, &wire.Message{Raw: line.Raw}, nil)
	case line.Batch && r.options.Shared:
		r.refuseBatch(h, line.Packet)
	default:
		batch := batchOf(line.Packet)
		for i := range line.Messages {
			r.messageFromHost(h, &line.Messages[i], batch)
		}
	}
	return r.done()
}

func (r *Relay) refuseBatch(h *host, packet wire.Packet) {
	const why = "a shared server takes no batches. Send each message by itself, or leave out --share."
	r.drop(packet.Raw, "a batch from the host, which a shared server does not take")
	batch, requests := batchOf(packet), 0
	for _, m := range packet.Messages {
		if m.Kind == wire.Request {
			requests++
			r.toHost(h, wire.NewError(m.ID, wire.InvalidRequest, why), batch)
		}
	}
	if requests == 0 {
		r.toHost(h, wire.NewError(nil, wire.InvalidRequest, why), nil)
	}
}

func (r *Relay) messageFromHost(h *host, m *wire.Message, batch *wire.Packet) {
	r.flush() // what can go now keeps its place ahead of this
	switch {
	case m.Kind == wire.Invalid:
		r.invalidFromHost(h, m, batch)
	case m.Kind == wire.Response:
		r.answerAsk(h, m, batch)
	case m.Kind == wire.Notification && m.Method == wire.Cancelled:
		r.cancelFromHost(h, m, batch)
	case m.Kind == wire.Notification && m.Method == wire.Progress:
		r.progressFromHost(h, m, batch)
	case r.options.Shared && !h.matched:
		r.identify(h, m)
		r.unmatched = true
		r.hold(h, m)
	default:
		r.identify(h, m)
		r.admit(h, m, batch)
	}
}

func (r *Relay) invalidFromHost(h *host, m *wire.Message, batch *wire.Packet) {
	r.drop(m.Raw, "JSON from the host that is not JSON-RPC")
	var id wire.Value
	if m.Result == nil && m.Error == nil { // an answer's id is the server's, not the host's
		id = m.ID
	}
	r.toHost(h, wire.NewError(id, wire.InvalidRequest, `that is not a JSON-RPC message. It needs "jsonrpc":"2.0", a method, and a string or a number as any id.`), batch)
}

func (r *Relay) oversizeFromHost(h *host, m *wire.Message, batch *wire.Packet) {
	switch m.Kind {
	case wire.Request:
		r.toHost(h, wire.NewError(m.ID, wire.TooLarge, r.tooLarge("the request")), batch)
	case wire.Response:
		refusal, _ := wire.Scan(wire.NewError(m.ID, wire.TooLarge, r.tooLarge("the client's answer")))
		r.answerAsk(h, &refusal.Messages[0], nil)
	case wire.Invalid:
		r.toHost(h, wire.NewError(nil, wire.TooLarge, r.tooLarge("that line")), batch)
	case wire.Notification:
	}
}

func (r *Relay) tooLarge(what string) string {
	return fmt.Sprintf("%s is over the limit of %d bytes, and was dropped. Ask for less, or raise --max-message.", what, r.options.MaxMessage)
}

func (r *Relay) cancelFromHost(h *host, m *wire.Message, batch *wire.Packet) {
	id := m.Params.Get("requestId")
	req := h.requests[id.Key()]
	switch {
	case req == nil && h.unhold(id.Key()):
		r.note(Cancel, "the host cancelled a request (id %.100s) before it was sent", id)
		return
	case req == nil:
		r.drop(m.Raw, "a cancel for a request that is not open")
		return
	case !req.sent:
		r.note(Cancel, "the host cancelled %s before it was sent", req)
	default:
		r.cancelSent(req, m.Raw.Replace(translate(id, req.wireID)), batch)
		if req.cancelSent {
			r.note(Cancel, "the host cancelled %s", req)
		} else {
			r.note(Cancel, "the host cancelled %s; the server was not told", req)
		}
	}
	r.closeRequest(req)
}

// translate swaps an id or a token for its counterpart, unless they are equal.
func translate(from, to wire.Value) wire.Edit {
	if from.Key() == to.Key() {
		return wire.Edit{}
	}
	return wire.Edit{Old: from, New: to}
}

func (r *Relay) identify(h *host, m *wire.Message) {
	if h.identified {
		return
	}
	info := m.Meta.Get(wire.ClientKey)
	if m.Method == wire.Initialize {
		info = m.Params.Get("clientInfo")
	}
	if h.identified = info != nil; h.identified {
		clip := func(name string) string { return fmt.Sprintf("%.100s", info.Get(name).Text()) }
		r.effects = append(r.effects, Identified{h.id, clip("name"), clip("version")})
	}
}
