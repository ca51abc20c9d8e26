// Package gateway stands between one trial's agent and its provider. It holds
// the key, pins the model, counts tokens, and knows when the provider failed.
package gateway

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

const (
	// maxBodyBytes limits a request, an unstreamed response, and one line of a stream.
	maxBodyBytes = 32 << 20
	chatPath     = "/chat/completions"
)

// Gateway is the handler for one trial.
type Gateway struct {
	upstream Upstream
	token    string
	redact   *strings.Replacer
	client   *http.Client
	onCall   func(Call, Exchange)

	ctx    context.Context
	cancel context.CancelFunc
	// open is read-locked by each call, so that Close can wait for them.
	open sync.RWMutex

	mu     sync.Mutex
	ledger ledger
}

// New returns a gateway whose calls are spans under ctx.
func New(ctx context.Context, opts Options) *Gateway {
	g := &Gateway{upstream: opts.Upstream, token: rand.Text(), redact: redactor(opts.Key), onCall: opts.OnCall}
	g.ctx, g.cancel = context.WithCancel(ctx)
	// Following a redirect could hand the prompt to another host.
	g.client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return g
}

// Token is the key that the agent gets in place of the provider's.
func (g *Gateway) Token() string { return g.token }

// Close ends the calls in flight, and returns the account of all calls.
func (g *Gateway) Close() Account {
	g.cancel()
	g.open.Lock()
	defer g.open.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.ledger.account()
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.open.RLock()
	defer g.open.RUnlock()
	ctx, cancel := context.WithCancel(g.ctx)
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()

	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) != 1 {
		refuse(w, http.StatusUnauthorized, "send the value of ASSAY_GATEWAY_KEY as the bearer token")
		return
	}
	if r.Method != http.MethodPost || r.URL.Path != "/v1"+chatPath {
		refuse(w, http.StatusNotFound, "the gateway serves POST /v1"+chatPath)
		return
	}
	body, err := g.pin(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d MiB", maxBodyBytes>>20))
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "the request is not a JSON object: "+err.Error())
		return
	}

	ctx, span := otel.Tracer("assay/gateway").Start(ctx, "chat "+g.upstream.Model, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(
			attribute.String("gen_ai.operation.name", "chat"),
			attribute.String("gen_ai.provider.name", g.upstream.Provider),
			attribute.String("gen_ai.request.model", g.upstream.Model),
		))
	defer span.End()
	start := time.Now()
	var call Call
	if err := g.forward(ctx, w, r, body, &call); err != nil {
		if call.Abandoned = ctx.Err() != nil; !call.Abandoned {
			call.Error = g.redact.Replace(err.Error())
		}
		if call.Status == 0 {
			refuse(w, http.StatusBadGateway, call.Error)
		}
	}
	call.Seconds = time.Since(start).Seconds()
	call.describe(span)

	g.mu.Lock()
	defer g.mu.Unlock()
	g.ledger.add(call)
	g.onCall(call, Exchange{Header: r.Header})
}

// pin sets the run's model, and asks for usage, which a stream otherwise lacks.
func (g *Gateway) pin(body io.Reader) ([]byte, error) {
	var request map[string]json.RawMessage
	if err := json.NewDecoder(body).Decode(&request); err != nil {
		return nil, err
	} else if request == nil {
		return nil, errors.New("it is null")
	}
	request["model"], _ = json.Marshal(g.upstream.Model)
	if string(request["stream"]) == "true" {
		request["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	}
	return json.Marshal(request)
}

func (g *Gateway) forward(ctx context.Context, w http.ResponseWriter, r *http.Request, body []byte, call *Call) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(g.upstream.BaseURL, "/")+chatPath, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", r.UserAgent())
	if g.upstream.Key != "" {
		req.Header.Set("Authorization", "Bearer "+g.upstream.Key)
	}
	resp, err := g.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	call.Status = resp.StatusCode
	for _, name := range []string{"Content-Type", "Retry-After"} {
		if value := resp.Header.Get(name); value != "" {
			w.Header().Set(name, g.redact.Replace(value))
		}
	}
	w.WriteHeader(resp.StatusCode)
	if resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		return g.relayStream(w, resp.Body, call)
	}

	data, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes))
	if err != nil {
		return fmt.Errorf("read the provider's answer: %w", err)
	}
	text := g.redact.Replace(string(data))
	io.WriteString(w, text) //nolint:errcheck // the tokens are spent whether or not the agent reads them
	if finished := call.read(text); resp.StatusCode != http.StatusOK || (!finished && call.Error == "") {
		call.Error = fmt.Sprintf("%s: %.500s", resp.Status, strings.TrimSpace(text))
	}
	return nil
}

// relayStream goes by whole lines, so a key split over two writes is still found.
func (g *Gateway) relayStream(w http.ResponseWriter, body io.Reader, call *Call) error {
	flusher := http.NewResponseController(w)
	flusher.Flush() //nolint:errcheck // an agent that hung up cancels the context
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxBodyBytes)
	finished := false
	for lines.Scan() {
		line := g.redact.Replace(lines.Text())
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			finished = call.read(data) || strings.TrimSpace(data) == "[DONE]" || finished
		}
		io.WriteString(w, line+"\n") //nolint:errcheck // as above
		if line == "" {
			flusher.Flush() //nolint:errcheck // as above
		}
	}
	if finished || call.Error != "" {
		return nil
	}
	return errors.Join(errors.New("the provider's stream ended before its answer did"), lines.Err())
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(map[string]any{"error": map[string]string{"message": "assay gateway: " + message}}) //nolint:errcheck // nobody to tell
}

// redactor hides the key as it is, and as JSON may escape it.
func redactor(key string) *strings.Replacer {
	// Local servers take any key, and hiding "x" or "ollama" would garble answers.
	const shortestSecret = 8
	if len(key) < shortestSecret {
		return strings.NewReplacer()
	}
	quoted, _ := json.Marshal(key)
	escaped := string(quoted[1 : len(quoted)-1])
	const mark = "[redacted]"
	return strings.NewReplacer(key, mark, escaped, mark, strings.ReplaceAll(escaped, "/", `\/`), mark)
}
