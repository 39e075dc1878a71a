package relay

import (
	"slices"
	"strings"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// The rules that keep hosts apart on a shared process. When a message could
// belong to more than one host, none gets it.

// abandonedFor is how long a cancelled call that the server never answered is
// taken to be running still, and so is a task that has expired or lost its host.
// If the server was not told of a cancel, it is for good.
const abandonedFor = 5 * time.Minute

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// callers returns the hosts, gone or not, on whose requests the process may be working.
func (r *Relay) callers(counts func(*request) bool) (hosts []*host) {
	for _, req := range r.server.pending {
		running := req.awaited() || !req.cancelSent || r.now-req.abandoned < abandonedFor
		if req.host != nil && req.host != r.opener && running && counts(req) {
			hosts = union(hosts, req.host)
		}
	}
	return hosts
}

// owner returns the one host that a message from the server can be meant for,
// or else why there is none.
func (r *Relay) owner(m *wire.Message) (*host, string) {
	var hosts []*host
	switch {
	case !r.options.Shared:
		hosts = r.sortedHosts()
	case namedTask(m) != nil:
		hosts = r.taskOwners(m)
	default:
		hosts = r.principals()
	}
	switch {
	case len(hosts) > 1:
		return nil, "several clients share this server, and this could be meant for more than one"
	case len(hosts) == 0 || r.hosts[hosts[0].id] == nil:
		return nil, "its client has gone"
	}
	return hosts[0], ""
}

// principals returns the hosts that the process may be acting for.
func (r *Relay) principals() []*host {
	hosts := r.callers((*request).isWork)
	if len(r.callers((*request).isErrand)) == 0 { // it may be late work for anyone that it has served
		hosts = union(hosts, r.server.customers...)
	}
	for task, until := range r.tasks.live {
		if r.now-until < abandonedFor {
			hosts = union(hosts, r.tasks.get(task))
		}
	}
	if len(hosts) == 0 {
		return r.audience()
	}
	return hosts
}

func union(hosts []*host, more ...*host) []*host {
	for _, h := range more {
		if h != nil && !slices.Contains(hosts, h) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

// isErrand leaves out the housekeeping that hosts do unasked, such as lists.
func (req *request) isErrand() bool {
	return req.isWork() && (!req.isHarmless() || req.method == "resources/read" || req.method == "prompts/get")
}

// noteCustomer keeps the first two hosts served, which is all that owner needs.
func (s *server) noteCustomer(req *request) {
	if len(s.customers) < 2 && req.isErrand() {
		s.customers = union(s.customers, req.host)
	}
}

// audience is the hosts that are far enough along to be sent notifications.
func (r *Relay) audience() []*host {
	return slices.DeleteFunc(r.sortedHosts(), func(h *host) bool { return r.options.Shared && !h.matched })
}

// recipients returns who gets a notification that belongs to no request.
func (r *Relay) recipients(m *wire.Message) []*host {
	hosts := r.audience()
	keep := func(entitled func(*host) bool) []*host {
		return slices.DeleteFunc(hosts, func(h *host) bool { return !entitled(h) })
	}
	switch {
	case !r.options.Shared:
		return hosts
	case namedTask(m) != nil:
	case strings.HasSuffix(m.Method, "/list_changed"):
		return hosts
	case m.Method == wire.Updated:
		return keep(func(h *host) bool { return h.watches(m.Params.Get("uri").Text()) })
	case m.Method == wire.Log && r.session.hello != nil:
		return keep(func(h *host) bool {
			return slices.Index(logLevels, m.Params.Get("level").Text()) >= slices.Index(logLevels, h.level)
		})
	case m.Method == wire.Log:
		askers := r.callers(func(req *request) bool { return req.logs })
		hosts = r.sortedHosts()
		return keep(func(h *host) bool { return len(askers) == 1 && askers[0] == h })
	case m.Method == "notifications/elicitation/complete":
		asked := r.elicitations.get(m.Params.Get("elicitationId").Text())
		return keep(func(h *host) bool { return h == asked })
	}
	if h, _ := r.owner(m); h != nil {
		return []*host{h}
	}
	return nil
}

// watches allows for an update that names a part of what was subscribed to.
func (h *host) watches(uri string) bool {
	for watched := range h.subscribed {
		rest, ok := strings.CutPrefix(uri, watched)
		if ok && (rest == "" || strings.HasSuffix(watched, "/") || strings.ContainsAny(rest[:1], "/?#")) {
			return true
		}
	}
	return false
}

// intercept deals with what one host must not do to the others. It returns our
// own answer, if the request is to go no further.
func (r *Relay) intercept(req *request) wire.Value {
	h, m := req.host, &req.item.message
	switch uri := m.Params.Get("uri").Text(); {
	case h == r.opener:
	case m.Method == wire.Initialize:
		return wire.NewError(req.id, wire.InvalidRequest, "this connection is open already.")
	case r.namesAnothersTask(h, m):
		return wire.NewError(req.id, wire.InvalidParams, noSuchTask)
	case m.Method == wire.Unsubscribe && r.othersWatch(h, uri):
		return wire.NewResult(req.id, wire.Object())
	case m.Method == wire.Unsubscribe:
		delete(h.subscribed, uri) // now, so that two hosts cannot each leave it to the other
	case m.Method == wire.SetLevel && slices.Contains(logLevels, m.Params.Get("level").Text()):
		h.level = m.Params.Get("level").Text()
		packet, _ := wire.Scan(m.Raw.Replace(wire.Edit{Old: m.Params.Get("level"), New: wire.String(r.lowestLevel())}))
		r.queuedBytes += len(packet.Raw) - len(m.Raw)
		*m = packet.Messages[0]
	}
	return nil
}

func (r *Relay) othersWatch(h *host, uri string) bool {
	for _, other := range r.hosts {
		if other != h && other.subscribed[uri] {
			return true
		}
	}
	return slices.ContainsFunc(r.openRequests(), func(req *request) bool {
		return req.host != h && req.method == wire.Subscribe && req.item != nil && req.item.message.Params.Get("uri").Text() == uri
	})
}

// lowestLevel is the most that any host wants to hear, or "" if none has said.
func (r *Relay) lowestLevel() string {
	for _, level := range logLevels {
		for _, h := range r.hosts {
			if h.level == level {
				return level
			}
		}
	}
	return ""
}

// swallows reports whether a host's notification stops with us.
func (r *Relay) swallows(h *host, m *wire.Message) bool {
	switch m.Method {
	case wire.Initialized:
		first := !r.session.acknowledged
		h.initialized, r.session.acknowledged = true, true
		return !first
	case wire.RootsChanged:
		h.roots.known, h.roots.stale = false, h.roots.asking
		return r.session.hello != nil
	}
	return false
}

// release gives up what a host that has gone held in the process.
func (r *Relay) release(h *host) {
	level := r.lowestLevel()
	changed := level != "" && level != r.session.level.Get("level").Text()
	if changed {
		r.session.level = wire.Field("level", wire.String(level))
	}
	if r.server == nil || r.server.stage == greeting {
		return // the replay leaves that host out
	}
	ignore := func(*wire.Message) {}
	if changed {
		r.own(wire.SetLevel, r.session.level, ignore)
	}
	for _, uri := range sortedKeys(h.subscribed) {
		if !r.othersWatch(h, uri) {
			r.own(wire.Unsubscribe, wire.Field("uri", wire.String(uri)), ignore)
		}
	}
}

// noteElicitations remembers whom a URL elicitation's completion is for.
func (r *Relay) noteElicitations(h *host, m *wire.Message) {
	for _, params := range append(m.Error.Get("data", "elicitations").Elements(), m.Params) {
		if id := params.Get("elicitationId"); id != nil {
			r.elicitations.set(id.Text(), h)
		}
	}
}

// owners remembers which host some of the server's names belong to.
type owners struct {
	hosts map[string]*host
	order []string
}

func (o *owners) get(name string) *host { return o.hosts[name] }

// set returns the name that it had to forget, if any.
func (o *owners) set(name string, h *host) (forgotten string) {
	if o.hosts == nil {
		o.hosts = map[string]*host{}
	}
	if o.hosts[name] == nil {
		o.order = append(o.order, name)
	}
	if o.hosts[name] = h; len(o.order) > maxRetired {
		forgotten, o.order = o.order[0], o.order[1:]
		delete(o.hosts, forgotten)
	}
	return forgotten
}
