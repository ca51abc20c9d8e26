package gateway_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "sk-real/key-0123456789"

var (
	allWires = []sdk.Wire{sdk.WireChat, sdk.WireResponses, sdk.WireMessages}
	paths    = map[sdk.Wire]string{
		sdk.WireChat: "/v1/chat/completions", sdk.WireResponses: "/v1/responses", sdk.WireMessages: "/v1/messages",
	}
)

// A rig is a gateway between two test servers, with a record of its callbacks.
type rig struct {
	*gateway.Gateway
	t     testing.TB
	url   string
	front *httptest.Server
	ends  chan error

	mu        sync.Mutex
	calls     []gateway.Call
	exchanges []gateway.Exchange
	clock     []string
}

type option = func(*gateway.Options)

func speaksAll(o *gateway.Options) { o.Wires = allWires }

func newRig(t testing.TB, provider http.Handler, options ...option) *rig {
	upstream := httptest.NewServer(provider)
	t.Cleanup(upstream.Close)
	r := &rig{t: t, ends: make(chan error, 10)}
	locked := func(do func()) { r.mu.Lock(); defer r.mu.Unlock(); do() }
	opts := gateway.Options{
		Upstream: gateway.Upstream{Provider: "p", BaseURL: upstream.URL + "/v1/", Key: key, Model: "pinned"},
		Timeouts: gateway.Timeouts{Backoff: time.Microsecond},
		OnCall: func(c gateway.Call, e gateway.Exchange) {
			locked(func() { r.calls, r.exchanges = append(r.calls, c), append(r.exchanges, e) })
		},
		Pause: func() func() {
			locked(func() { r.clock = append(r.clock, "pause") })
			return func() { locked(func() { r.clock = append(r.clock, "resume") }) }
		},
		End: func(cause error) { r.ends <- cause },
	}
	for _, set := range options {
		set(&opts)
	}
	r.Gateway = gateway.New(t.Context(), opts)
	r.front = httptest.NewServer(r.Gateway)
	t.Cleanup(func() { r.Close(); r.front.Close() })
	r.url = r.front.URL
	return r
}

func (r *rig) request(method, path, body string) *http.Request {
	req, err := http.NewRequest(method, r.url+path, strings.NewReader(body))
	require.NoError(r.t, err)
	req.Header.Set("Authorization", "Bearer "+r.Token())
	return req
}

func (r *rig) do(req *http.Request) (int, string) {
	resp, err := r.front.Client().Do(req)
	require.NoError(r.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(r.t, err)
	return resp.StatusCode, string(text)
}

func (r *rig) post(format sdk.Wire, body string) (int, string) {
	return r.do(r.request(http.MethodPost, paths[format], body))
}

func (r *rig) chat(body string) (int, string) { return r.post(sdk.WireChat, body) }

// ended returns the cause that End was given, if it has been called.
func (r *rig) ended() error {
	select {
	case cause := <-r.ends:
		return cause
	default:
		return nil
	}
}

func (r *rig) recorded() []gateway.Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

func always(a scripted.Answer) *scripted.Model {
	return &scripted.Model{Script: func(scripted.Request) scripted.Answer { return a }}
}

func hello() *scripted.Model { return always(scripted.Answer{Text: "hello"}) }

// reply answers with a status, a body, and headers as name and value.
func reply(status int, body string, headers ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func failure(status int, message string, headers ...string) http.Handler {
	quoted, _ := json.Marshal(message)
	return reply(status, `{"error":{"message":`+string(quoted)+`}}`, headers...)
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func stream(events ...string) http.Handler {
	return reply(http.StatusOK, sse(events...), "Content-Type", "text/event-stream")
}

// A sequence gives each request to the next handler, and the rest to the last.
type sequence struct {
	handlers []http.Handler
	mu       sync.Mutex
	bodies   []string
	requests []*http.Request
}

func inTurn(handlers ...http.Handler) *sequence { return &sequence{handlers: handlers} }

func (s *sequence) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	s.mu.Lock()
	handler := s.handlers[min(len(s.bodies), len(s.handlers)-1)]
	s.bodies, s.requests = append(s.bodies, string(body)), append(s.requests, r)
	s.mu.Unlock()
	handler.ServeHTTP(w, r)
}

func (s *sequence) seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}
