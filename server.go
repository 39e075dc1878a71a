package mcptend

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptend/mcptend/config"
	"github.com/mcptend/mcptend/internal/remote"
	"github.com/mcptend/mcptend/internal/version"
)

// server is one of a Host's servers. The host's lock guards status and run.
type server struct {
	host   *Host
	config config.Server
	client *mcp.Client
	status Status
	run    *run // the latest
	// remote resends calls across runs, which use it one at a time.
	remote *remote.Server
}

// run is a server's life from a Start or a Reconnect until it stops or fails.
type run struct {
	*server
	cancel context.CancelFunc // stops it in order
	ended  chan struct{}

	session  *mcp.ClientSession // nil while it takes no requests
	settled  bool               // its first attempt has had an outcome
	restarts int                // before this run
	hungUp   context.Context    // of a local server: ends once its session has closed
}

func (h *Host) newServer(c config.Server) *server {
	c.Args, c.Env, c.Headers = slices.Clone(c.Args), maps.Clone(c.Env), maps.Clone(c.Headers) // the caller may reuse its own
	s := &server{host: h, config: c}
	if h.NewClient != nil {
		s.client = h.NewClient(c)
	}
	if s.client == nil {
		s.client = mcp.NewClient(&mcp.Implementation{Name: "mcptend", Version: version.String()},
			&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	}
	return s
}

// begin starts a run, once the one before has ended. It needs the host's lock.
func (s *server) begin() {
	ctx, cancel := context.WithCancel(context.Background())
	previous, r := s.run, &run{server: s, cancel: cancel, ended: make(chan struct{})}
	if previous == nil {
		s.publish(Status{Name: s.config.Name, State: Pending})
	} else {
		previous.cancel()
	}
	s.run = r
	go func() {
		defer r.end()
		if previous != nil {
			<-previous.ended
			if ctx.Err() != nil { // overtaken by Close or by another Reconnect
				return
			}
			r.update(func(status *Status) {
				r.restarts = status.Restarts + 1
				*status = Status{Name: status.Name, State: Pending, Restarts: r.restarts, Ending: status.Ending}
			})
		}
		r.live(ctx)
	}()
}

// live returns when the server has stopped or failed, with its status saying which.
func (r *run) live(ctx context.Context) {
	switch c := &r.config; {
	case c.Project:
		r.fail(ErrNotApproved)
	case c.Transport == config.Stdio || c.Transport == "" && (c.Command != "" || c.URL == ""):
		r.liveLocal(ctx)
	default:
		r.liveRemote(ctx)
	}
}

func (r *run) end() {
	r.cancel()
	r.update(func(status *Status) {
		if r.session = nil; status.State != Failed {
			status.State, status.Err = Stopped, nil
		}
		status.PID, r.settled = 0, true
		close(r.ended)
	})
}

func (r *run) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// update changes the status, and the run's own fields, under the host's lock.
func (r *run) update(change func(*Status)) {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	status := r.status
	change(&status)
	r.publish(status)
	r.host.notify()
}

func (s *server) publish(status Status) {
	if !reflect.DeepEqual(status, s.status) {
		s.status = status
		s.host.broadcast(status)
	}
}

func (r *run) fail(err error) {
	failure, ok := errors.AsType[*ServerError](err)
	if !ok {
		failure = &ServerError{Server: r.config.Name, Err: err}
	}
	r.update(func(status *Status) {
		status.State, status.Err, r.session, r.settled = Failed, failure, nil, true
	})
}

// unavailable says why the server will take no request until it is reconnected.
func (s *server) unavailable() error {
	switch {
	case s.host.closed:
		return ErrClosed
	case !s.run.settled:
		return nil
	case s.status.State == Failed:
		return s.status.Err
	case s.status.State == Stopped:
		return &ServerError{s.config.Name, s.status.Ending, errors.New("the server was stopped; reconnect it")}
	}
	return nil
}
