package mcptend

import (
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcptend/mcptend/internal/wire"
)

const (
	closureEvery = 100 * time.Millisecond
	closureID    = "mcptend-closing?"
)

// closure finds out that a session is being closed. The SDK's Close waits for
// the calls in flight and tells its connection nothing until then, so one hung
// call would block it for ever.
//
// The SDK answers a malformed cancel on its reading goroutine, before any
// handler or middleware sees it, unless it is closing. So while calls are open
// we feed it one now and then. Should a later SDK work differently, it will
// fail the first such question, and we ask no more.
type closure struct {
	heard atomic.Bool // the rest belongs to the reading goroutine

	asking, works, over bool
	asked               time.Time
}

// question returns the message to read next, if one is due.
func (c *closure) question(calling bool) jsonrpc.Message {
	if c.over || c.works && (!calling || time.Since(c.asked) < closureEvery) {
		return nil
	}
	c.heard.Store(false)
	c.asking, c.asked = true, time.Now()
	id, _ := jsonrpc.MakeID(closureID) // a string is always an id
	return &jsonrpc.Request{ID: id, Method: wire.Cancelled, Params: json.RawMessage("0")}
}

func (c *closure) due(calling bool) <-chan time.Time {
	if c.over || !calling {
		return nil
	}
	return time.After(closureEvery - time.Since(c.asked))
}

// answered takes the SDK's answer, which must not reach the server.
func (c *closure) answered(message jsonrpc.Message) bool {
	response, ok := message.(*jsonrpc.Response)
	if ok = ok && response.ID.Raw() == closureID; ok {
		c.heard.Store(true)
	}
	return ok
}

// sessionIsClosing judges the last question, at the start of the next Read.
func (c *closure) sessionIsClosing() bool {
	if !c.asking {
		return false
	}
	c.asking, c.over = false, !c.heard.Load()
	c.works = c.works || !c.over
	return c.over && c.works
}
