package relay

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// tasks knows whose each task is. That outlives a process, since a server may
// store its tasks.
type tasks struct {
	owners
	// live are those not known to have ended, each with the time after which no
	// host can expect its result.
	live map[string]time.Duration
}

// forever leaves room for time to be added.
const forever = time.Duration(math.MaxInt64 / 2)

const noSuchTask = "there is no such task."

func relatedTask(m *wire.Message) wire.Value { return m.Meta.Get(wire.RelatedTaskKey, "taskId") }

// namedTask returns the task that a message from the server is about, if any.
func namedTask(m *wire.Message) wire.Value {
	if m.Task != nil {
		return m.Task
	}
	return relatedTask(m)
}

// taskOwners returns the hosts whose task that can be.
func (r *Relay) taskOwners(m *wire.Message) []*host {
	task := namedTask(m).Text()
	if m.Task != nil && m.Kind == wire.Request { // one that a host runs for the server
		return union(nil, r.hostTasks.get(task))
	}
	return r.ownersOf(task)
}

// ownersOf returns the hosts for which the process may know a task by this name.
func (r *Relay) ownersOf(task string) []*host {
	if h := r.server.started.get(task); h != nil {
		return []*host{h}
	}
	// It is from an earlier process, or the answer that starts it is yet to come.
	return union(r.callers(func(req *request) bool { return req.method == wire.CallTool }), r.tasks.get(task))
}

// claimHostTask notes a task that a host runs. Hosts choose those names, and
// one that two have chosen belongs to neither.
func (r *Relay) claimHostTask(h *host, task string) {
	if earlier := r.hostTasks.get(task); earlier != nil && earlier != h {
		h = r.opener
	}
	r.hostTasks.set(task, h)
}

// claimTask reports whether an answer starts a task, and notes whose that is.
func (r *Relay) claimTask(req *request, answer *wire.Message) bool {
	if answer.Task == nil || req.method != wire.CallTool {
		return false
	}
	r.server.started.set(answer.Task.Text(), req.host)
	if forgotten := r.tasks.set(answer.Task.Text(), req.host); forgotten != "" {
		delete(r.tasks.live, forgotten)
	}
	r.tasks.live[answer.Task.Text()] = r.now + lifetime(answer.Result)
	return true
}

// lifetime reads a task's time to live, which any of its statuses may extend.
func lifetime(body wire.Value) time.Duration {
	milliseconds := cmp.Or(body.Get("task", "ttl").Float(), body.Get("ttl").Float(), body.Get("ttlMs").Float())
	if milliseconds <= 0 || milliseconds >= float64(forever.Milliseconds()) {
		return forever
	}
	return time.Duration(milliseconds * float64(time.Millisecond))
}

// abandonTasks is for a host that has gone, and so will never see its tasks end.
func (r *Relay) abandonTasks(h *host) {
	for task := range r.tasks.live {
		if r.tasks.get(task) == h {
			r.abandonTask(task)
		}
	}
}

func (r *Relay) abandonTask(task string) {
	if until, live := r.tasks.live[task]; live {
		r.tasks.live[task] = min(until, r.now)
	}
}

func (r *Relay) namesAnothersTask(h *host, m *wire.Message) bool {
	named := []wire.Value{relatedTask(m)}
	if strings.HasPrefix(m.Method, "tasks/") {
		named = append(named, m.Task)
	} else if m.Method == wire.Listen {
		named = append(named, m.Params.Get("notifications", "taskIds").Elements()...)
	}
	return slices.ContainsFunc(named, func(task wire.Value) bool { return task != nil && r.tasks.get(task.Text()) != h })
}

// mayBeAnothers reports whether a host's message or a listen's event names a task
// that the process may run for another host, as a new one may reuse a name.
func (r *Relay) mayBeAnothers(h *host, m *wire.Message) bool {
	return r.options.Shared && m.Task != nil && !slices.Equal(r.ownersOf(m.Task.Text()), []*host{h})
}

// withholdTaskRequest fails a request that could act on another host's task.
func (r *Relay) withholdTaskRequest(req *request) (withheld bool) {
	switch m := &req.item.message; {
	case !strings.HasPrefix(req.method, "tasks/") || !r.mayBeAnothers(req.host, m):
		return false
	case r.namesAnothersTask(req.host, m):
		r.fail(req, wire.InvalidParams, noSuchTask)
	default:
		r.fail(req, wire.Overloaded, "this request was not sent: the server has restarted, and may be giving that task's name to another client's. Try again later.")
	}
	return true
}

// ownTasksOnly is the edit that takes other hosts' tasks out of a list.
func (r *Relay) ownTasksOnly(req *request, answer *wire.Message) wire.Edit {
	if !r.options.Shared || req.method != "tasks/list" {
		return wire.Edit{}
	}
	all := answer.Result.Get("tasks")
	own := slices.DeleteFunc(all.Elements(), func(task wire.Value) bool { return r.tasks.get(task.Get("taskId").Text()) != req.host })
	return wire.Edit{Old: all, New: wire.Array(own...)}
}

// trackTask follows the tasks that an answer starts or ends. A task keeps its
// request's progress token alive.
func (r *Relay) trackTask(req *request, answer *wire.Message) {
	if s := r.server; r.claimTask(req, answer) {
		task := answer.Task.Text()
		if req.wireToken != nil {
			req.task = task
			s.tasks[task], s.tokens[req.wireToken.Key()] = req, req
			s.retire(req)
		}
	}
	r.noteTaskStatus(answer.Task, answer.Result)
	// An error says that the task has expired, or was never there. A stateless
	// server only acknowledges a cancel, and no host asks again after that.
	last := req.method == "tasks/result" || req.method == "tasks/cancel"
	if strings.HasPrefix(req.method, "tasks/") && req.item != nil && (last || !answer.Succeeded()) {
		r.endTask(req.item.message.Task)
	}
}

func (r *Relay) noteTaskStatus(task, body wire.Value) {
	if task == nil {
		return
	}
	switch cmp.Or(body.Get("status").Text(), body.Get("task", "status").Text()) {
	case "completed", "failed", "cancelled":
		r.endTask(task)
	case "working", "input_required":
		if _, live := r.tasks.live[task.Text()]; live && r.hosts[r.tasks.get(task.Text()).id] != nil {
			r.tasks.live[task.Text()] = r.now + lifetime(body)
		}
	}
}

func (r *Relay) endTask(task wire.Value) {
	delete(r.tasks.live, task.Text())
	if req := r.server.tasks[task.Text()]; req != nil {
		r.server.forget(req)
	}
}
