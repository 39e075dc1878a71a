package mcptend

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcptend/mcptend/internal/wire"
)

const (
	// probeNudge is how long a probe has before a ping follows it, and again
	// once that ping has been answered.
	probeNudge = 750 * time.Millisecond
	// probeLimit is for a server that ignores everything before a handshake.
	probeLimit = 10 * time.Second
	nudgeID    = "mcptend-nudge"
)

// opening gives the SDK's server/discover probe the timeout that it lacks. A
// plain timeout would take a slow start for silence, so a ping goes behind the
// probe: a server that answers that first has read the probe and ignored it.
type opening struct {
	conn *connection

	mu         sync.Mutex
	began      bool
	probe      jsonrpc.ID // valid until it is answered
	givenUp    bool
	understood bool // the probe succeeded after we had given up
	hello      *jsonrpc.Request
	timers     []*time.Timer
}

func (o *opening) after(delay time.Duration, act func()) {
	o.timers = append(o.timers, time.AfterFunc(delay, act))
}

func (o *opening) sending(ctx context.Context, request *jsonrpc.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch first := !o.began; {
	case first && request.Method == wire.Discover:
		o.probe = request.ID
		limit := probeLimit
		if deadline, ok := ctx.Deadline(); ok {
			limit = min(limit, time.Until(deadline)/2)
		}
		o.after(limit, o.giveUp)
		o.after(probeNudge, func() {
			id, _ := jsonrpc.MakeID(nudgeID)                             // a string is always an id
			_ = o.conn.send(&jsonrpc.Request{ID: id, Method: wire.Ping}) // the probe fails too
		})
	case o.givenUp && request.Method == wire.Initialize:
		o.hello = request
	}
	o.began = true
}

// giveUp makes the SDK fall back to the handshake.
func (o *opening) giveUp() {
	o.mu.Lock()
	probe, first := o.probe, !o.givenUp && o.probe.IsValid()
	o.givenUp = o.givenUp || first
	o.mu.Unlock()
	if first {
		o.end()
		o.conn.deliver(&jsonrpc.Response{ID: probe, Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no answer to the probe"}})
	}
}

// received reports whether a message is the opening's own business.
func (o *opening) received(message jsonrpc.Message) bool {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case response.ID.Raw() == nudgeID:
		if o.probe.IsValid() && !o.givenUp {
			o.after(probeNudge, o.giveUp)
		}
		return true
	case response.ID == o.probe:
		o.probe, o.understood = jsonrpc.ID{}, o.givenUp && response.Error == nil
		o.stopTimers()
		return o.givenUp
	case o.hello != nil && response.ID == o.hello.ID:
		hello := o.hello
		if o.hello = nil; response.Error != nil && o.understood {
			go o.greetAfresh(hello, response)
			return true
		}
	}
	return false
}

// greetAfresh is for a server that was only slow. The probe has pinned its
// process to the stateless era, and a new one can take the handshake.
func (o *opening) greetAfresh(hello *jsonrpc.Request, refusal *jsonrpc.Response) {
	if o.conn.restart() != nil || o.conn.send(hello) != nil {
		o.conn.deliver(refusal)
	}
}

func (o *opening) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopTimers()
}

func (o *opening) stopTimers() {
	for _, timer := range o.timers {
		timer.Stop()
	}
}
