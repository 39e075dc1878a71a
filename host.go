package mcptend

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptend/mcptend/config"
)

const defaultStartTimeout = 30 * time.Second

// Host manages many servers, local and remote. The zero value is ready to use.
// Its fields must not change after the first Start; its methods are safe for
// concurrent use.
type Host struct {
	// NewClient returns the client for a server, with your handlers for
	// sampling, elicitation, roots and notifications. It is called once for each
	// server. If it is nil, each gets a client with none.
	NewClient func(config.Server) *mcp.Client
	// StartTimeout bounds each server's start. Zero means 30 s.
	StartTimeout time.Duration
	// Binary is as in [Transport].
	Binary string
	// HTTPClient reaches remote servers. If it is nil, the default client does.
	HTTPClient *http.Client
	// OAuth returns the handler that authorizes a remote server, or nil.
	OAuth func(config.Server) auth.OAuthHandler

	mu       sync.Mutex
	servers  []*server
	closed   bool
	changed  chan struct{} // closed at the next change, if anyone waits
	watchers []chan Status
	over     bool // every server has stopped after Close
}

// Start adds servers and starts them all at once, without waiting: one that is
// slow or broken delays no other. Disabled servers are left out, and one that has
// failed is replaced by a new one of its name, such as with new credentials. If
// it returns an error, such as for a name that is taken, it has started none.
func (h *Host) Start(servers ...config.Server) error {
	var added []*server
	for _, c := range servers {
		if !c.Disabled {
			added = append(added, h.newServer(c))
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return ErrClosed
	}
	names := map[string]bool{}
	for _, s := range h.servers {
		names[s.config.Name] = s.status.State != Failed || !s.run.settled
	}
	for _, s := range added {
		if s.config.Name == "" || names[s.config.Name] {
			return fmt.Errorf("mcptend: each server needs a name of its own, and %q is not one", s.config.Name)
		}
		names[s.config.Name] = true
	}
	for _, s := range added {
		if at := h.index(s.config.Name); at >= 0 {
			s.run, s.status, h.servers[at] = h.servers[at].run, h.servers[at].status, s // that run may still be stopping
		} else {
			h.servers = append(h.servers, s)
		}
		s.begin()
	}
	return nil
}

// Wait returns once no server is still starting or reconnecting for the first
// time: each is connected, has failed, or is waiting to retry.
func (h *Host) Wait(ctx context.Context) error {
	return h.await(ctx, func() bool {
		return !slices.ContainsFunc(h.servers, func(s *server) bool { return !s.run.settled })
	})
}

// Status returns each server's status, in the order that they were added.
func (h *Host) Status() []Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	statuses := make([]Status, len(h.servers))
	for i, s := range h.servers {
		statuses[i] = s.status
	}
	return statuses
}

// Session returns a server's session, waiting while it is pending. A local
// server keeps its session across crashes, but a remote one gets a new one with
// each connection, so ask again for each use. Do not close it.
func (h *Host) Session(ctx context.Context, name string) (*mcp.ClientSession, error) {
	_, session, err := h.awaitSession(ctx, name)
	return session, err
}

func (h *Host) awaitSession(ctx context.Context, name string) (r *run, session *mcp.ClientSession, err error) {
	waited := h.await(ctx, func() bool {
		var s *server
		if s, err = h.find(name); err == nil {
			r, session, err = s.run, s.run.session, s.unavailable()
		}
		return session != nil || err != nil
	})
	if err = cmp.Or(waited, err); err != nil {
		return nil, nil, err
	}
	return r, session, nil
}

// CallTool calls a server's tool. Cancelling the context cancels that call only.
func (h *Host) CallTool(ctx context.Context, server string, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	r, session, err := h.awaitSession(ctx, server)
	switch {
	case err != nil:
		return nil, err
	case r.hungUp != nil:
		return r.callLocal(ctx, session, params)
	}
	return session.CallTool(ctx, params)
}

// Reconnect stops a server in order if it runs, starts it afresh, and returns
// how that start went. If the context ends first, the work carries on.
func (h *Host) Reconnect(ctx context.Context, name string) error {
	h.mu.Lock()
	s, err := h.find(name)
	if err == nil {
		s.begin()
	}
	h.mu.Unlock()
	if err != nil {
		return err
	}
	waited := h.await(ctx, func() bool {
		if err = s.unavailable(); err == nil && s.run.session == nil {
			err = s.status.Err // a remote server that will be tried again
		}
		return s.run.settled
	})
	return cmp.Or(waited, err)
}

// Close stops all servers at once, each in order, and returns how each ended.
// A server that was stopped is Stopped whatever its exit status; one that had
// failed stays Failed. If the context ends first, Close returns its error with
// the statuses so far, and the stops carry on.
func (h *Host) Close(ctx context.Context) ([]Status, error) {
	h.mu.Lock()
	h.closed = true
	for _, s := range h.servers {
		s.run.cancel()
	}
	h.notify()
	h.mu.Unlock()
	err := h.await(ctx, func() bool { return h.over })
	return h.Status(), err
}

func (h *Host) index(name string) int {
	return slices.IndexFunc(h.servers, func(s *server) bool { return s.config.Name == name })
}

func (h *Host) find(name string) (*server, error) {
	at := h.index(name)
	switch {
	case h.closed:
		return nil, ErrClosed
	case at < 0:
		return nil, fmt.Errorf("%w: %q", ErrUnknownServer, name)
	}
	return h.servers[at], nil
}

// await calls met under the lock after each change, until it holds.
func (h *Host) await(ctx context.Context, met func() bool) error {
	for {
		h.mu.Lock()
		if h.changed == nil {
			h.changed = make(chan struct{})
		}
		done, changed := met(), h.changed
		h.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// notify follows every change, under the lock.
func (h *Host) notify() {
	if h.closed && !slices.ContainsFunc(h.servers, func(s *server) bool { return !s.run.hasEnded() }) {
		h.over = true
		h.dropWatchers()
	}
	if h.changed != nil {
		close(h.changed)
		h.changed = nil
	}
}

// startContext bounds one attempt to connect.
func (h *Host) startContext(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := cmp.Or(max(0, h.StartTimeout), defaultStartTimeout)
	cause := marked{fmt.Errorf("it did not answer within %s", limit), context.DeadlineExceeded}
	return context.WithTimeoutCause(ctx, limit, cause)
}
