// Package gateway stands between one trial's agent and its provider. It holds
// the key, pins the model, counts tokens, and knows when the provider failed.
//
// A call is one request of the agent's. It takes one or more tries at the provider.
package gateway

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

const (
	// maxBodyBytes limits a request, an unstreamed reply, and one event of a stream.
	maxBodyBytes = 32 << 20
	// maxStreamBytes limits a stream, whose text is kept for the [Exchange].
	maxStreamBytes = 256 << 20
)

var paths = map[sdk.Wire]string{
	sdk.WireChat: "/chat/completions", sdk.WireResponses: "/responses", sdk.WireMessages: "/messages",
}

// Gateway is the handler for one trial.
type Gateway struct {
	opts       Options
	pins       wire.Pins
	token      string
	redact     func(string) string
	client     *http.Client
	translator wire.Translator
	router     router
	clock      clock

	ctx    context.Context
	cancel context.CancelFunc
	// open is read-locked by each call, so that Close can wait for them.
	open sync.RWMutex
	// reporting keeps calls of OnCall apart, and in the ledger's order.
	reporting sync.Mutex
	ended     sync.Once

	mu     sync.Mutex
	ledger ledger
	budget budget
}

// New returns a gateway whose calls are spans under ctx.
func New(ctx context.Context, opts Options) *Gateway {
	opts.Timeouts = opts.Timeouts.withDefaults()
	s := opts.Sampling
	g := &Gateway{
		opts: opts, token: rand.Text(), redact: answerRedactor(opts.Key), client: opts.newClient(),
		router: router{wires: orChat(opts.Wires)},
		pins: wire.Pins{
			Model: opts.Model, Temperature: s.Temperature, TopP: s.TopP, MaxOutputTokens: s.MaxOutputTokens,
			ReasoningEffort: s.ReasoningEffort, Routing: opts.Serving.routing(opts.Dialect, s), Rules: opts.rules(),
		},
		clock: clock{pause: opts.Pause}, budget: budget{Budget: opts.Budget},
	}
	g.ctx, g.cancel = context.WithCancel(ctx)
	return g
}

// Token is the key that the agent gets in place of the provider's.
func (g *Gateway) Token() string { return g.token }

// Close ends the calls in flight, and returns the account of all calls. No callback runs after it.
func (g *Gateway) Close() Account {
	g.cancel()
	g.open.Lock()
	defer g.open.Unlock()
	g.ended.Do(func() {})
	g.client.CloseIdleConnections()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.budget.grace != nil {
		g.budget.grace.Stop()
	}
	a := g.ledger.account()
	a.Waited, a.OverBudget = g.clock.waited(), g.budget.refused
	return a
}

func (g *Gateway) end(cause error) {
	if g.opts.End != nil {
		g.ended.Do(func() { g.opts.End(cause) })
	}
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.open.RLock()
	defer g.open.RUnlock()
	ctx, cancel := context.WithCancel(g.ctx)
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()
	defer unblockOnDone(g.ctx, w)()

	format, isCall := route(r)
	switch {
	case g.ctx.Err() != nil:
		refuse(w, format, http.StatusGone, "the trial is over")
	case !g.authorized(r):
		refuse(w, format, http.StatusUnauthorized,
			"send the value of ASSAY_GATEWAY_KEY as the bearer token, or as x-api-key")
	case !isCall:
		g.serveSide(w, r, format)
	default:
		g.serveCall(ctx, w, r, format)
	}
}

// unblockOnDone keeps an agent that stopped reading or writing from holding up Close.
func unblockOnDone(ctx context.Context, w http.ResponseWriter) (stop func()) {
	done := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(done)
		control, soon := http.NewResponseController(w), time.Now().Add(time.Second)
		control.SetReadDeadline(soon)  //nolint:errcheck // a writer without deadlines does not block
		control.SetWriteDeadline(soon) //nolint:errcheck // as above
	})
	return func() {
		if !cancel() {
			<-done
		}
	}
}

// route gives the format of a request, which its errors take too.
func route(r *http.Request) (format sdk.Wire, isCall bool) {
	for format, path := range paths {
		if rest, ok := strings.CutPrefix(r.URL.Path, "/v1"+path); ok {
			return format, rest == "" && r.Method == http.MethodPost
		}
	}
	return sdk.WireChat, false
}

func (g *Gateway) authorized(r *http.Request) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token))|
		subtle.ConstantTimeCompare([]byte(r.Header.Get("X-Api-Key")), []byte(g.token)) == 1
}

// Go collects garbage whenever the heap has doubled. A worker's is so small that every second full context would
// start a collection, which delays the first byte. This block, which is never touched, makes them rare.
var holdBallast = sync.OnceValue(func() []byte { return make([]byte, 32<<20) })

const largeBodyBytes = 256 << 10

func readBody(w http.ResponseWriter, r *http.Request, format sdk.Wire) (body []byte, ok bool) {
	if r.ContentLength > largeBodyBytes {
		holdBallast()
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxBodyBytes)+bytes.MinRead))
	_, err := buffer.ReadFrom(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		refuse(w, format, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the request is over the limit of %d MiB", maxBodyBytes>>20))
	} else if err != nil {
		refuse(w, format, http.StatusBadRequest, "read the request: "+err.Error())
	}
	return buffer.Bytes(), err == nil
}

// refuse answers without the provider. Asking again would not help.
func refuse(w http.ResponseWriter, format sdk.Wire, status int, message string) {
	w.Header().Set("X-Should-Retry", "false")
	status, body := (&wire.Error{Status: status, Message: "assay gateway: " + message}).Body(format)
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Write(body) //nolint:errcheck // nobody to tell
}
