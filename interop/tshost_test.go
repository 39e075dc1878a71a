//go:build interop && unix

package interop

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// order and report are the lines that testdata/node/host.ts reads and writes.
type order struct {
	Op   string    `json:"op"`
	ID   int       `json:"id"`
	Tool string    `json:"tool,omitempty"`
	Args arguments `json:"args,omitzero"`
}

type report struct {
	Kind     string  `json:"kind"`
	ID       int     `json:"id"`
	Text     string  `json:"text"`
	Progress float64 `json:"progress"`
	PID      int     `json:"pid"`
}

// tsHost is the TypeScript SDK's client, in a process of its own.
type tsHost struct {
	cmd       *exec.Cmd
	orders    io.WriteCloser
	connected report
	exited    chan struct{} // closed once exitErr is set
	exitErr   error

	mu         sync.Mutex
	inboxes    []chan report // by order id
	complained []string
}

func connectTS(s *session, command []string) host {
	cmd := s.command(append([]string{"node", filepath.Join(installed.node, "host.js"), s.version}, command...))
	h := &tsHost{cmd: cmd, orders: must(cmd.StdinPipe()), exited: make(chan struct{})}
	reports := json.NewDecoder(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	// The SDK's own request timeout bounds this wait.
	err := reports.Decode(&h.connected)
	go h.read(reports)
	if err != nil || h.connected.Kind != "connected" {
		s.t.Fatalf("connecting: %+v, %v, %v", h.connected, err, h.close())
	}
	return h
}

func (h *tsHost) read(reports *json.Decoder) {
	defer close(h.exited)
	for r := (report{}); reports.Decode(&r) == nil; r = (report{}) {
		h.mu.Lock()
		if r.Kind == "complaint" {
			h.complained = append(h.complained, r.Text)
		} else {
			h.inboxes[r.ID] <- r
		}
		h.mu.Unlock()
	}
	h.exitErr = h.cmd.Wait()
}

func (h *tsHost) carryOut(ctx context.Context, o order, progress chan<- float64) (string, error) {
	inbox := make(chan report, 64)
	h.mu.Lock()
	o.ID = len(h.inboxes)
	h.inboxes = append(h.inboxes, inbox)
	h.mu.Unlock()
	if err := json.NewEncoder(h.orders).Encode(o); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() {
		_ = json.NewEncoder(h.orders).Encode(order{Op: "cancel", ID: o.ID}) // fails only if the host is exiting
	})()
	for {
		select {
		case <-h.exited:
			return "", errors.New("the TypeScript host has exited")
		case r := <-inbox:
			switch r.Kind {
			case "result":
				return r.Text, nil
			case "error":
				return "", errors.New(r.Text)
			}
			progress <- r.Progress
		}
	}
}

func (h *tsHost) call(ctx context.Context, tool string, args arguments, progress chan<- float64) (string, error) {
	return h.carryOut(ctx, order{Op: "call", Tool: tool, Args: args}, progress)
}

func (h *tsHost) tools(ctx context.Context) ([]string, error) {
	names, err := h.carryOut(ctx, order{Op: "list"}, nil)
	return strings.Fields(names), err
}

func (h *tsHost) protocolVersion() string { return h.connected.Text }
func (h *tsHost) child() int              { return h.connected.PID }

func (h *tsHost) complaints() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.complained)
}

func (h *tsHost) close() error {
	h.orders.Close()
	select {
	case <-h.exited:
		return h.exitErr
	case <-time.After(patience):
		return errors.Join(errors.New("the TypeScript host did not exit"), h.cmd.Process.Kill())
	}
}
