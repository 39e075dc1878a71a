package mcptend

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/mcptend/mcptend/internal/lifecycle"
	"github.com/mcptend/mcptend/internal/remote"
)

const sessionBurst = 3

// liveRemote keeps a server connected until it refuses us or stays away.
func (r *run) liveRemote(ctx context.Context) {
	if err := r.prepareRemote(); err != nil {
		r.fail(err)
		return
	}
	var closing sync.WaitGroup
	defer closing.Wait()
	defer r.cancel()
	// A server that forgets every session must not be flooded with new ones.
	promptly := rate.NewLimiter(rate.Every(10*time.Second), sessionBurst)
	for connections, retries := 0, 0; ; {
		starting, cancel := r.host.startContext(ctx)
		conn, err := r.remote.Connect(ctx, starting)
		cancel()
		if err == nil {
			r.hold(ctx, conn, connections)
			closing.Go(conn.Close)
			connections, retries, err = connections+1, 0, conn.Err()
		}
		switch {
		case ctx.Err() != nil:
			return
		// A server that has worked may answer anything while it restarts.
		case errors.Is(err, remote.ErrUnauthorized), connections == 0 && !errors.Is(err, remote.ErrTransient):
			r.fail(err)
			return
		case retries == len(lifecycle.Backoff):
			r.fail(r.remoteError(fmt.Errorf("gave up after %d more attempts: %w", retries, err)))
			return
		}
		r.update(func(status *Status) {
			status.State, status.Err, r.session, r.settled = Pending, r.remoteError(err), nil, true
		})
		if conn != nil && errors.Is(err, remote.ErrSessionLost) && promptly.Allow() {
			continue
		}
		select {
		case <-time.After(lifecycle.Backoff[retries]):
			retries++
		case <-ctx.Done():
			return
		}
	}
}

// hold hands out a connection's session until it is lost or the run is stopped.
func (r *run) hold(ctx context.Context, conn *remote.Conn, earlier int) {
	r.update(func(status *Status) {
		status.State, status.Err, status.Restarts = Connected, nil, r.restarts+earlier
		r.session, r.settled = conn.Session(), true
	})
	if <-conn.Lost(); ctx.Err() != nil {
		r.update(func(status *Status) { status.State, r.session = Stopping, nil })
	}
}

func (s *server) prepareRemote() (err error) {
	if s.remote != nil {
		return nil
	}
	var oauth auth.OAuthHandler
	if s.host.OAuth != nil {
		oauth = s.host.OAuth(s.config)
	}
	s.remote, err = remote.New(s.config, s.client, s.host.HTTPClient, oauth, remoteOwner{s})
	return err
}

func (s *server) remoteError(err error) error { return &ServerError{Server: s.config.Name, Err: err} }

// remoteOwner is a server as a [remote.Owner].
type remoteOwner struct{ *server }

func (o remoteOwner) Released(ctx context.Context, lost *mcp.ClientSession) {
	_ = o.host.await(ctx, func() bool { return o.run.session != lost }) // the call has failed either way
}

func (o remoteOwner) Session(ctx context.Context) (*mcp.ClientSession, error) {
	return o.host.Session(ctx, o.config.Name)
}

func (o remoteOwner) Explain(err error) error { return o.remoteError(err) }
