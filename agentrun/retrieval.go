package agentrun

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// Retrieval is the MCP server of the retrieval setups.
type Retrieval struct {
	// Serve makes the server, which passes record each call of a tool before it answers.
	Serve func(ctx context.Context, record func(RetrievalCall)) http.Handler
	// Tool is the name of one of its tools, to be looked for among those that the model is offered.
	Tool string
}

// RetrievalCall is one call of a tool.
type RetrievalCall struct {
	Tool, Arguments string
	// Failed is true if the answer was an error, and Broken if that was the platform's fault.
	Failed, Broken bool
	// Evidence is kept as a line of JSON.
	Evidence any
}

// retriever passes on an agent's MCP requests, and keeps the evidence of its calls.
type retriever struct {
	*attempt
	path   string
	server http.Handler

	mu               sync.Mutex
	log              *os.File
	err              error
	calls            int
	broken, answered bool
}

func (a *attempt) serveRetrieval(ctx context.Context, box *sandbox.Box) (*retriever, error) {
	// The path is random because, without isolation, every user of the machine can reach the port.
	r := &retriever{attempt: a, path: "/" + rand.Text() + "/mcp"}
	r.server = a.Retrieval.Serve(ctx, r.record)
	origin, err := box.Serve(r)
	file := filepath.Join(a.OutDir, result.RetrievalCallsFile)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return nil, err
	}
	a.mcpURL = origin + r.path
	r.log, err = os.Create(file)
	return r, err
}

func (r *retriever) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if req.URL.Path != r.path {
		http.NotFound(w, req)
		return
	}
	r.server.ServeHTTP(w, req)
}

func (r *retriever) record(call RetrievalCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.log == nil {
		return
	}
	r.calls++
	r.broken, r.answered = r.broken || call.Broken, r.answered || !call.Failed
	r.events.add(sdk.EventRetrieval, map[string]any{
		"name": call.Tool, "arguments": call.Arguments, "failed": call.Failed,
	})
	line, err := json.Marshal(call.Evidence)
	if err == nil {
		_, err = fmt.Fprintln(r.log, r.secrets.Replace(string(line)))
	}
	r.err = errors.Join(r.err, err)
}

func (r *retriever) finish(out *Outcome) (setup.Use, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := errors.Join(r.err, r.log.Close())
	r.log, out.RetrievalCalls = nil, new(r.calls)
	withheld := r.broken || (!r.answered && r.transcript.neverOffered(r.Retrieval.Tool))
	return setup.Use{Used: r.answered, Withheld: withheld}, err
}
