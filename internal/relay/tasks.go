package relay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcptend/mcptend/internal/wire"
)

// tasks knows whose each task is. That outlives a process, since a server may
// store its tasks.
type tasks struct {
	owners
	live map[string]bool // not known to have ended
}

// running returns the owners of live tasks, bar those already known.
func (t *tasks) running(known []*host) (hosts []*host) {
	for task := range t.live {
		if h := t.get(task); !slices.Contains(known, h) && !slices.Contains(hosts, h) {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

func relatedTask(m *wire.Message) wire.Value { return m.Meta.Get(wire.RelatedTaskKey, "taskId") }

// taskOwner returns the host whose task a message from the server names.
func (r *Relay) taskOwner(m *wire.Message) *host {
	switch related := relatedTask(m); {
	case m.Task != nil && m.Kind == wire.Request: // one that the host runs for the server
		return r.hostTasks.get(m.Task.Text())
	case m.Task != nil:
		return r.tasks.get(m.Task.Text())
	case related != nil:
		return r.tasks.get(related.Text())
	}
	return nil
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
	if s := r.server; answer.Task != nil && req.method == wire.CallTool {
		task := answer.Task.Text()
		r.tasks.live[task] = true
		if forgotten := r.tasks.set(task, req.host); forgotten != "" {
			delete(r.tasks.live, forgotten)
		}
		if req.wireToken != nil {
			req.task = task
			s.tasks[task], s.tokens[req.wireToken.Key()] = req, req
			s.retire(req)
		}
	}
	r.noteTaskStatus(answer.Task, answer.Result)
	// An error says that the task has expired, or was never there.
	if strings.HasPrefix(req.method, "tasks/") && req.item != nil && (req.method == "tasks/result" || !answer.Succeeded()) {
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
	}
}

func (r *Relay) endTask(task wire.Value) {
	delete(r.tasks.live, task.Text())
	if req := r.server.tasks[task.Text()]; req != nil {
		r.server.forget(req)
	}
}
