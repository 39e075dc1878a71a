//go:build interop && unix

package interop

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// goHost is the go-sdk client.
type goHost struct {
	session  *mcp.ClientSession
	cmd      *exec.Cmd
	progress sync.Map // token to chan<- float64
	cancels  cancelWatch
}

func connectGo(s *session, command []string) host {
	h := &goHost{cmd: s.command(command), cancels: make(cancelWatch, 16)}
	client := mcp.NewClient(&mcp.Implementation{Name: "interop-go", Version: "1"}, &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{},
		ProgressNotificationHandler: h.onProgress,
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: arguments{"name": "from the user"}}, nil
		},
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Model: "none", Role: "assistant", Content: &mcp.TextContent{Text: "from the model"}}, nil
		},
	})
	// With one era on offer, the client finds it by probing, as it does by default.
	var options mcp.ClientSessionOptions
	if len(s.server.versions) > 1 {
		options.ProtocolVersion = s.version
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var err error
	h.session, err = client.Connect(ctx, &mcp.LoggingTransport{Transport: &mcp.CommandTransport{Command: h.cmd}, Writer: h.cancels}, &options)
	if err != nil {
		s.t.Fatalf("connecting: %v", err)
	}
	return h
}

func (h *goHost) onProgress(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	if progress, ok := h.progress.Load(req.Params.ProgressToken); ok {
		progress.(chan<- float64) <- req.Params.Progress
	}
}

func (h *goHost) call(ctx context.Context, tool string, args arguments, progress chan<- float64) (string, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: args}
	token := rand.Text()
	params.SetProgressToken(token)
	h.progress.Store(token, progress)
	defer h.progress.Delete(token)
	result, err := h.session.CallTool(ctx, params)
	if errors.Is(err, context.Canceled) {
		h.cancels.await()
	}
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text.WriteString(block.Text)
		}
	}
	if result.IsError {
		return "", errors.New(text.String())
	}
	return text.String(), nil
}

func (h *goHost) tools(ctx context.Context) ([]string, error) {
	var names []string
	for tool, err := range h.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		names = append(names, tool.Name)
	}
	return names, nil
}

func (h *goHost) protocolVersion() string { return h.session.InitializeResult().ProtocolVersion }
func (h *goHost) child() int              { return h.cmd.Process.Pid }
func (h *goHost) close() error            { return h.session.Close() }

// This client ignores a stray message or drops the connection, and never complains.
func (h *goHost) complaints() []string { return nil }

// cancelWatch reads the transport's log, because the SDK sends a cancel in the
// background after the call has returned.
type cancelWatch chan struct{}

func (w cancelWatch) Write(line []byte) (int, error) {
	if bytes.HasPrefix(line, []byte("write")) && bytes.Contains(line, []byte("notifications/cancelled")) {
		w <- struct{}{}
	}
	return len(line), nil
}

func (w cancelWatch) await() {
	select {
	case <-w:
	case <-time.After(patience):
	}
}
