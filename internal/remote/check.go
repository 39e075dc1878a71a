package remote

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

const pingLimit = 2 * time.Second

var errForgotten = mark(ErrSessionLost, ErrTransient)

// check asks whether trouble with one request or stream means that the server
// or its session has gone, since giving that up costs every call in flight. It
// sends a ping and looks only at the status. A slow server is not a lost one.
func (c *Conn) check() {
	if !c.ready.Load() || c.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(c.usable, pingLimit)
	defer cancel()
	req, err := c.newPing(ctx)
	if err != nil {
		return
	}
	resp, err := c.web.Do(req)
	if err != nil {
		if _, failure := networkError(err); !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			c.lose(failure)
		}
		return
	}
	glance(resp.Body) // some servers take a hang-up badly
	switch status := resp.StatusCode; {
	case isOutage(status), isDenial(status) && c.oauth == nil:
		c.lose(statusError(status, nil))
	case mayBeForgotten(status) && c.hasSession(req):
		c.lose(errForgotten)
	}
}

func (c *Conn) newPing(ctx context.Context) (*http.Request, error) {
	pattern := c.post.Load()
	id := wire.String("mcptend-ping-" + strconv.FormatInt(c.pings.Add(1), 10))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, pattern.URL.String(), bytes.NewReader(wire.NewRequest(id, wire.Ping, nil)))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"Accept", "Content-Type", "Mcp-Protocol-Version", sessionHeader} {
		if value := pattern.Header.Get(name); value != "" {
			req.Header.Set(name, value)
		}
	}
	return c.prepare(ctx, req)
}
