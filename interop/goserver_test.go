//go:build interop && unix

package interop

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// goServerArg turns the test binary into a go-sdk server with the same tools
// as the Python ones in testdata.
const goServerArg = "serve-go-fixture"

type goInput struct {
	Message string `json:"message,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
}

type goTool func(context.Context, *mcp.CallToolRequest, goInput) (*mcp.CallToolResult, error)

func serveGo() {
	server := mcp.NewServer(&mcp.Implementation{Name: "fixture", Version: "1"}, nil)
	for name, tool := range map[string]goTool{"echo": goEcho, "crash": goCrash, "wait": goWait, "elicit": goElicit, "sample": goSample} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, req *mcp.CallToolRequest, in goInput) (*mcp.CallToolResult, any, error) {
			result, err := tool(ctx, req, in)
			return result, nil, err
		})
	}
	note("pids")
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Print(err)
	}
	note("cleaning")
	for exists("hold") {
		time.Sleep(pollInterval)
	}
	note("cleaned")
}

func goEcho(_ context.Context, _ *mcp.CallToolRequest, in goInput) (*mcp.CallToolResult, error) {
	return textResult(in.Message), nil
}

func goCrash(context.Context, *mcp.CallToolRequest, goInput) (*mcp.CallToolResult, error) {
	note("crashes")
	log.Print("the fixture's last words")
	os.Exit(3)
	return nil, nil
}

func goWait(ctx context.Context, req *mcp.CallToolRequest, _ goInput) (*mcp.CallToolResult, error) {
	for _, step := range []float64{1, 2, 3} {
		progress := &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: step}
		if err := req.Session.NotifyProgress(ctx, progress); err != nil {
			return nil, err
		}
	}
	for !exists("release") {
		select {
		case <-ctx.Done():
			note("cancelled")
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	return textResult("released"), nil
}

func goElicit(_ context.Context, req *mcp.CallToolRequest, _ goInput) (*mcp.CallToolResult, error) {
	schema := json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)
	return askClient(req, &mcp.ElicitParams{Mode: "form", Message: "Who is there?", RequestedSchema: schema})
}

func goSample(_ context.Context, req *mcp.CallToolRequest, in goInput) (*mcp.CallToolResult, error) {
	message := &mcp.SamplingMessage{Role: "user", Content: &mcp.TextContent{Text: in.Prompt}}
	return askClient(req, &mcp.CreateMessageParams{Messages: []*mcp.SamplingMessage{message}, MaxTokens: 10})
}

// askClient serves both eras: for a handshake client the SDK turns the input
// request into a request of the server's own.
func askClient(req *mcp.CallToolRequest, question mcp.InputRequest) (*mcp.CallToolResult, error) {
	answer, answered := req.Params.InputResponses["question"]
	if !answered {
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"question": question}}, nil
	}
	text, err := json.Marshal(answer)
	return textResult(string(text)), err
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func note(file string) {
	out, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer out.Close()
	fmt.Fprintln(out, os.Getpid())
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
