package relay

import (
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// inputPatience is how long the Python SDK honours a requestState. It seals one
// with a key that dies with its process.
const inputPatience = 10 * time.Minute

// inputs are the stateless era's open questions: calls that ended with
// input_required, and that a host may send again with the user's answer.
type inputs struct {
	owed  int
	until time.Duration
}

// noteInputs follows a server's answer to a host.
func (r *Relay) noteInputs(req *request, answer *wire.Message) {
	if !r.options.Rests || r.session.hello != nil {
		return
	}
	if req.item != nil && r.inputs.owed > 0 {
		if params := req.item.message.Params; params.Get("inputResponses") != nil || params.Get("requestState") != nil {
			r.inputs.owed--
		}
	}
	if answer.Result.Get("resultType").Text() == "input_required" {
		r.inputs = inputs{r.inputs.owed + 1, r.now + inputPatience}
	}
}

// Engaged reports whether stopping the process would cost a host anything.
func (r *Relay) Engaged() bool {
	if r.findAsk(func(a *ask) bool { return a.engages }) != nil || r.Waiting() || r.inputs.owed > 0 || r.hidesWork() {
		return true
	}
	for e := r.open.Front(); e != nil; e = e.Next() {
		if req := e.Value.(*request); req.isWork() || req.method == wire.Initialize || r.isProbe(req) || req.listen.engaged {
			return true
		}
	}
	for _, h := range r.hosts {
		if len(h.subscribed) > 0 {
			return true
		}
	}
	for _, until := range r.tasks.live {
		if r.now < until {
			return true
		}
	}
	return false
}

// hidesWork reports whether the process is finishing a call whose cancel it never got.
func (r *Relay) hidesWork() bool {
	if r.options.HideCancels && r.server != nil {
		for _, req := range r.server.pending {
			if req.host != nil && req.isWork() {
				return true
			}
		}
	}
	return false
}
