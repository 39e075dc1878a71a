package relay

import (
	"slices"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// A process has one set of roots, so a shared one gets those that every host
// has. While that set is in doubt, requests wait: a newcomer's must not run
// under roots that it never granted.

// rootsPatience is how long hosts have to list their roots, and the server to
// ask again once told of a change.
const rootsPatience = 2 * time.Second

// rootsUptake is how long a server has to put changed roots into effect. It
// sends no word of that, and the filesystem server first looks at each on disk.
const rootsUptake = 250 * time.Millisecond

// hostRoots is what a host last listed.
type hostRoots struct {
	list   []wire.Value
	known  bool
	asking bool
}

// serverRoots is a process's interest in roots.
type serverRoots struct {
	wanted   bool
	waiting  []wire.Value // the ids of its requests
	given    string       // the set that it last got, or was told of
	granted  bool         // it has been given some root
	told     bool         // of a change, and has not asked since
	takingUp bool         // it has asked since, and just got its answer
	deadline time.Duration
	unsure   bool
}

func (r *Relay) askedForRoots(m *wire.Message) {
	roots := &r.server.roots
	if r.session.hello.Get("capabilities", "roots") == nil || len(roots.waiting) >= maxHeld {
		r.toServer(wire.NewError(m.ID, wire.MethodNotFound, "the client offers no roots"), nil)
		return
	}
	if !roots.told { // a host need not announce its changes
		for _, h := range r.hosts {
			h.roots.known = h.roots.known && h.roots.asking
		}
	}
	if roots.told {
		roots.takingUp, roots.deadline = true, r.now+rootsUptake
	}
	roots.wanted, roots.told, roots.waiting = true, false, append(roots.waiting, m.ID.Clone())
}

// Asking reports whether the process awaits its roots, or is expected to ask
// for them. That lasts no longer than rootsPatience at a time.
func (r *Relay) Asking() bool {
	s := r.server
	return s != nil && !s.closed && (s.roots.told || len(s.roots.waiting) > 0)
}

// agreeOnRoots follows every event.
func (r *Relay) agreeOnRoots() {
	if r.server == nil || !r.server.roots.wanted || r.server.closed {
		return
	}
	roots := &r.server.roots
	hosts := slices.DeleteFunc(r.audience(), func(h *host) bool { return !h.initialized && len(h.requests) == 0 })
	if roots.takingUp && r.now >= roots.deadline {
		roots.takingUp, roots.unsure = false, false // a poll that began meanwhile gets its full time
	}
	overdue, polling := roots.unsure && r.now >= roots.deadline, false
	for _, h := range hosts {
		polling = r.pollRoots(h, overdue) || polling
	}
	roots.told = roots.told && !overdue
	told := !polling && r.offerRoots(hosts)
	if unsure := polling || roots.told || roots.takingUp; !roots.unsure || told {
		roots.unsure, roots.deadline = unsure, r.now+rootsPatience
	} else {
		roots.unsure = unsure
	}
}

// pollRoots reports whether a host's roots are awaited. One that does not
// answer in time keeps those that it had, or has none.
func (r *Relay) pollRoots(h *host, overdue bool) bool {
	if h.roots.known = h.roots.known || overdue || h.mute; !h.roots.known && !h.roots.asking {
		h.roots.asking = true
		a := &ask{host: h, hostID: r.newID(), then: func(answer *wire.Message) {
			h.roots = hostRoots{list: answer.Result.Get("roots").Clone().Elements(), known: true}
		}}
		r.server.asks[a.hostID.Key()] = a
		r.toHost(h, wire.NewRequest(a.hostID, wire.ListRoots, nil), nil)
	}
	return !h.roots.known
}

// offerRoots answers the server, or reports that it had to tell it of a change.
func (r *Relay) offerRoots(hosts []*host) (told bool) {
	roots, common := &r.server.roots, commonRoots(hosts)
	empty := string(common) == "[]"
	for _, id := range roots.waiting {
		r.toServer(wire.NewResult(id, wire.Field("roots", common)), nil)
		roots.granted = roots.granted || !empty
	}
	if empty && roots.granted && len(hosts) > 0 && r.session.keepsOldRoots() {
		r.replace("no root is common to all hosts, and this server would keep one that only some have")
		roots.waiting = nil
		return false
	}
	if told = len(roots.waiting) == 0 && len(hosts) > 0 && string(common) != roots.given; told {
		r.note(Routed, "the roots that all hosts have in common have changed, and the server was told")
		r.toServer(wire.NewNotification(wire.RootsChanged, nil), nil)
		roots.told, roots.takingUp = true, false
	}
	if told && empty && len(hosts) > 1 {
		r.note(Routed, "the hosts have no root in common, and a server that ignores an empty list keeps another host's: leave out --share for it")
	}
	if told || len(roots.waiting) > 0 {
		roots.given, roots.waiting = string(common), nil
	}
	return told
}

// keepsOldRoots knows the servers that ignore an empty list of roots.
func (s *session) keepsOldRoots() bool {
	return s.welcome.Get("serverInfo", "name").Text() == "secure-filesystem-server"
}

// replace keeps all further requests for a new process, and asks for one.
func (r *Relay) replace(why string) {
	if !r.server.held {
		r.server.held = true
		r.effects = append(r.effects, Replace{why})
	}
}

func commonRoots(hosts []*host) wire.Value {
	if len(hosts) == 0 {
		return wire.Array()
	}
	common := slices.Clone(hosts[0].roots.list)
	for _, h := range hosts[1:] {
		uris := map[wire.Key]bool{}
		for _, root := range h.roots.list {
			uris[root.Get("uri").Key()] = true
		}
		common = slices.DeleteFunc(common, func(root wire.Value) bool { return !uris[root.Get("uri").Key()] })
	}
	return wire.Array(common...)
}
