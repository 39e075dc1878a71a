package mcptend

import (
	"context"
	"slices"
)

const eventBacklog = 1024

// Events returns a channel with each server's status now, and then again after
// each change. It closes when the context ends, or the host has closed. A
// reader that falls 1,024 events behind loses the oldest, and delays nothing.
func (h *Host) Events(ctx context.Context) <-chan Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	events := make(chan Status, len(h.servers)+eventBacklog)
	for _, s := range h.servers {
		events <- s.status
	}
	if h.over {
		close(events)
		return events
	}
	h.watchers = append(h.watchers, events)
	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if at := slices.Index(h.watchers, events); at >= 0 {
			h.watchers = slices.Delete(h.watchers, at, at+1)
			close(events)
		}
	})
	return events
}

func (h *Host) broadcast(status Status) {
	for _, events := range h.watchers {
		if len(events) == cap(events) {
			select {
			case <-events:
			default: // its reader has just made room
			}
		}
		events <- status
	}
}

func (h *Host) dropWatchers() {
	for _, events := range h.watchers {
		close(events)
	}
	h.watchers = nil
}
