//go:build interop && unix

package interop

import (
	"context"
	"strings"
)

// A call is a tool call in flight.
type call struct {
	s        *session
	tool     string
	progress chan float64
	abort    context.CancelFunc
	done     chan struct{} // closed once text and err are set
	text     string
	err      error
}

func (s *session) begin(tool string, args arguments) *call {
	ctx, abort := context.WithTimeout(s.t.Context(), patience)
	c := &call{s: s, tool: tool, progress: make(chan float64, 16), abort: abort, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer abort()
		c.text, c.err = s.call(ctx, tool, args, c.progress)
	}()
	return c
}

func (s *session) toolNames() []string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	names, err := s.tools(ctx)
	if err != nil {
		s.t.Fatalf("listing tools: %v", err)
	}
	return names
}

// beginLong returns once the server is at work on a call that outlasts the test.
func (s *session) beginLong() *call {
	s.t.Helper()
	if s.server == everything {
		return s.begin("trigger-long-running-operation", arguments{"duration": 2 * 60, "steps": 60}).wantProgress(1)
	}
	return s.begin("wait", arguments{}).wantProgress(1, 2, 3)
}

// wantEcho proves that a message gets to the server and back unchanged.
func (s *session) wantEcho(message string) {
	s.t.Helper()
	if s.server == filesystem {
		s.begin("write_file", arguments{"path": s.path("echo"), "content": message}).wantText("wrote")
		s.begin("read_text_file", arguments{"path": s.path("echo")}).wantText(message)
		return
	}
	s.begin("echo", arguments{"message": message}).wantText(message)
}

func (c *call) wantProgress(steps ...float64) *call {
	c.s.t.Helper()
	for _, want := range steps {
		var got float64
		select {
		case got = <-c.progress:
		case <-c.done:
			if len(c.progress) == 0 {
				c.s.t.Fatalf("%s ended before progress %v: %q, %v", c.tool, want, c.text, c.err)
			}
			got = <-c.progress
		}
		if got != want {
			c.s.t.Fatalf("%s reported progress %v, want %v", c.tool, got, want)
		}
	}
	return c
}

func (c *call) wantText(part string) {
	c.s.t.Helper()
	if <-c.done; c.err != nil || !strings.Contains(c.text, part) {
		c.s.t.Fatalf("%s returned %.200q, %v; want %.200q in it", c.tool, c.text, c.err, part)
	}
}

func (c *call) wantError(parts ...string) {
	c.s.t.Helper()
	if <-c.done; c.err == nil {
		c.s.t.Fatalf("%s returned %.200q, want an error", c.tool, c.text)
	}
	for _, part := range parts {
		if !strings.Contains(c.err.Error(), part) {
			c.s.t.Errorf("%s failed with %q, want %q in that", c.tool, c.err, part)
		}
	}
}

func (c *call) cancel() {
	c.s.t.Helper()
	c.abort()
	c.wantError()
}
