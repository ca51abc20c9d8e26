package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

// A limited provider gives its refusal for a time, and then answers. It is for synctest, whose time starts in 2000.
type limited struct {
	status  int
	body    string
	headers []string
	// lasts is for how long it refuses, and slow how long each reply takes.
	lasts, slow time.Duration

	mu    sync.Mutex
	start time.Time
	asked []time.Duration
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

const created, started = `{"type":"response.created"}`, `{"type":"message_start"}`

var answers = map[string]string{
	"/chat/completions": events(`{"choices":[{"delta":{"content":"hello"},"finish_reason":"stop"}]}`, "[DONE]"),
	"/responses": events(created,
		`{"type":"response.output_text.delta","delta":"hello"}`, `{"type":"response.completed"}`),
	"/messages": events(started, `{"type":"content_block_delta","delta":{"text":"hello"}}`, `{"type":"message_stop"}`),
}

func (p *limited) RoundTrip(r *http.Request) (*http.Response, error) {
	p.mu.Lock()
	at := time.Since(p.start)
	p.asked = append(p.asked, at)
	p.mu.Unlock()
	time.Sleep(p.slow)
	w := httptest.NewRecorder()
	if at >= p.lasts {
		fmt.Fprint(w, answers[r.URL.Path])
		return w.Result(), nil
	}
	for header := range slices.Chunk(p.headers, 2) {
		w.Header().Set(header[0], header[1])
	}
	w.WriteHeader(p.status)
	fmt.Fprint(w, p.body)
	return w.Result(), nil
}

func (p *limited) gateway(t *testing.T, opts Options) *Gateway {
	p.start, opts.BaseURL = time.Now(), "http://provider.invalid"
	g := New(t.Context(), opts)
	g.client.Transport = p
	return g
}

// askFor makes a request, and hangs up after a time.
func askFor(g *Gateway, format sdk.Wire, timeout time.Duration, task string) string {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	body := fmt.Sprintf(`{"stream":true,"tools":[{"type":"function","name":"sh","function":{"name":"sh"}}],`+
		`"input":%q,"messages":[{"role":"user","content":%[1]q}]}`, task)
	req := httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1"+paths[format], strings.NewReader(body))
	req.Header.Set("X-Api-Key", g.Token())
	w := httptest.NewRecorder()
	g.ServeHTTP(w, req)
	return w.Body.String()
}

const forever = 1000 * time.Hour

func said(message string) string { return fmt.Sprintf(`{"error":{"message":%q}}`, message) }

func TestItWaitsAsLongAsTheProviderSays(t *testing.T) {
	const wait, epoch = 50 * time.Second, 946684800
	type h = []string
	for name, p := range map[string]*limited{
		"Retry-After":  {headers: h{"Retry-After", "50"}},
		"half an hour": {headers: h{"Retry-After", "1800"}, lasts: 30 * time.Minute},
		"milliseconds": {headers: h{"Retry-After", "70", "Retry-After-Ms", "50000"}},
		"a date":       {headers: h{"Retry-After", "Sat, 01 Jan 2000 00:00:50 GMT"}},
		"another clock": {headers: h{
			"Retry-After", "Sat, 01 Jan 2000 03:00:50 GMT", "Date", "Sat, 01 Jan 2000 03:00:00 GMT",
		}},
		"reset, in ms": {
			headers: h{"X-RateLimit-Reset", fmt.Sprint((epoch + 50) * 1000), "X-RateLimit-Remaining", "0"},
		},
		"reset, in seconds": {headers: h{"X-RateLimit-Reset", fmt.Sprint(epoch + 50)}},
		"reset, from now":   {headers: h{"x-ratelimit-reset", "50"}},
		"tokens, not the day's requests": {headers: h{
			"x-ratelimit-reset-tokens", "50s", "x-ratelimit-remaining-tokens", "120",
			"x-ratelimit-reset-requests", "2h59m1.5s", "x-ratelimit-remaining-requests", "900",
		}},
		"Anthropic's reset": {headers: h{
			"anthropic-ratelimit-input-tokens-reset", "2000-01-01T00:00:50Z",
			"anthropic-ratelimit-input-tokens-remaining", "0",
			"anthropic-ratelimit-requests-reset", "2000-01-01T00:00:01Z", "anthropic-ratelimit-requests-remaining", "9",
		}},
		"RetryInfo": {body: `[{"error":{"code":429,"message":"You exceeded your current quota.",` +
			`"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"50s"}]}}]`},
		"a duration in words": {body: said("Please try again in 1m2.3s. Need more?"), lasts: 62300 * time.Millisecond},
		"seconds in words":    {body: said("Please retry after 50 seconds.")},
		"headers in the body": {body: `{"error":{"metadata":{"headers":{"X-RateLimit-Reset":"946684850000"}}}}`},
		"availability":        {status: 503, body: `{"error":{"availability":{"retry_after":50}}}`},
		"529":                 {status: 529, headers: h{"Retry-After", "50"}},
		"a passing 402":       {status: 402, body: said("not enough credits"), headers: h{"Retry-After", "50"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p.status, p.lasts = cmp.Or(p.status, 429), cmp.Or(p.lasts, wait)
				g := p.gateway(t, Options{})
				require.Contains(t, askFor(g, sdk.WireChat, forever, "task"), "hello")
				a := g.Close()
				require.Empty(t, a.Failure)
				require.Len(t, p.asked, 2)
				require.InDelta(t, (p.lasts + 5*time.Second).Seconds(), p.asked[1].Seconds(), 5)
				require.Equal(t, p.asked[1], a.Waited)
			})
		})
	}
}

func TestItWaitsMinutesWhereTheProviderNamesNoTime(t *testing.T) {
	junk := []string{"Retry-After", "NaN", "Retry-After-Ms", "-1", "X-RateLimit-Reset", "Fri, 31 Dec 1999 00:00:00 GMT"}
	for _, status := range []int{429, 503, 529} {
		var ends []time.Duration
		for range 2 {
			synctest.Test(t, func(t *testing.T) {
				p := &limited{status: status, headers: junk, lasts: 10 * time.Minute}
				g := p.gateway(t, Options{})
				require.Contains(t, askFor(g, sdk.WireChat, forever, "task"), "hello")
				require.Empty(t, g.Close().Failure)
				require.Less(t, len(p.asked), 20)
				ends = append(ends, p.asked[len(p.asked)-1])
			})
		}
		require.NotEqual(t, ends[0], ends[1], "trials must not come back in step")
	}
}

func TestALimitInsideAStreamIsWaitedOutUnseen(t *testing.T) {
	const limit = `{"code":"rate_limit_exceeded","message":"Please try again in 50s."}`
	const failed = `{"type":"error","error":` + limit + `}`
	for _, c := range []struct {
		provider sdk.Wire
		events   []string
	}{
		{
			sdk.WireChat, []string{
				`{"choices":[{"delta":{"role":"assistant","content":""}}]}`, `{"error":` + limit + `}`,
			},
		},
		{sdk.WireResponses, []string{created, `{"type":"response.in_progress"}`, failed}},
		{sdk.WireResponses, []string{created, `{"type":"response.failed","response":{"error":` + limit + `}}`}},
		{sdk.WireResponses, []string{created, `{"type":"response.failed"}`, failed}},
		{sdk.WireMessages, []string{started, `{"type":"ping"}`, failed}},
	} {
		for agent := range paths {
			synctest.Test(t, func(t *testing.T) {
				p := &limited{status: 200, body: events(c.events...), lasts: 50 * time.Second}
				g := p.gateway(t, Options{Upstream: Upstream{Wires: []sdk.Wire{c.provider}}})
				text := askFor(g, agent, forever, "task")
				require.Contains(t, text, "hello", c.events)
				require.NotContains(t, text, "try again")
				require.LessOrEqual(t,
					strings.Count(text, `:"response.created"`)+strings.Count(text, `:"message_start"`), 1)
				require.Len(t, p.asked, 2)
				require.Empty(t, g.Close().Failure)
			})
		}
	}
}

func TestALimitThatLastsTooLongSaysUntilWhen(t *testing.T) {
	for says, p := range map[string]*limited{
		"until 2000-01-01 09:01 UTC": {headers: []string{"Retry-After", "32400"}},
		"until 2000-12-31":           {headers: []string{"Retry-After", "1e300"}},
		"midnight Pacific": {body: `[{"error":{"details":[` +
			`{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]},{"retryDelay":"3s"}]}}]`},
	} {
		synctest.Test(t, func(t *testing.T) {
			p.status, p.lasts = 429, forever
			g := p.gateway(t, Options{})
			askFor(g, sdk.WireChat, forever, "task")
			a := g.Close()
			require.Contains(t, a.Failure, says)
			require.Zero(t, a.Waited)
		})
	}
	synctest.Test(t, func(t *testing.T) {
		p := &limited{status: 429, headers: []string{"Retry-After", "3000"}, lasts: forever}
		g := p.gateway(t, Options{})
		askFor(g, sdk.WireChat, forever, "task")
		require.Contains(t, g.Close().Failure, "would pass the limit of 6h")
	})
}

func TestAnAgentThatTiresOfWaiting(t *testing.T) {
	for name, c := range map[string]struct {
		headers []string
		most    int
	}{"named": {[]string{"Retry-After", "600"}, 2}, "not named": {nil, 19}} {
		t.Run("asks again: "+name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &limited{status: 429, headers: c.headers, lasts: 10 * time.Minute}
				g := p.gateway(t, Options{})
				for i := 0; !strings.Contains(askFor(g, sdk.WireChat, 10*time.Second, "task"), "hello"); i++ {
					require.Less(t, i, 100)
					time.Sleep(time.Second)
				}
				a := g.Close()
				require.Empty(t, a.Failure)
				require.LessOrEqual(t, len(p.asked), c.most)
				require.InDelta(t, time.Since(p.start).Seconds(), a.Waited.Seconds(), 20)
			})
		})
	}
	t.Run("goes on without", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			p := &limited{status: 429, body: said("slow down"), headers: []string{"Retry-After", "100"}}
			p.lasts = 100 * time.Second
			g := p.gateway(t, Options{})
			askFor(g, sdk.WireChat, time.Minute, "a sub-agent's part")
			require.Contains(t, askFor(g, sdk.WireChat, forever, "task"), "hello")
			require.Contains(t, g.Close().Failure, "slow down")
		})
	})
}

func TestFailedTriesAreOffTheClockOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &limited{status: 504, slow: 10 * time.Second, lasts: time.Minute}
		g := p.gateway(t, Options{})
		var calls sync.WaitGroup
		for range 2 {
			calls.Go(func() { askFor(g, sdk.WireChat, forever, "task") })
		}
		calls.Wait()
		require.Equal(t, time.Since(p.start)-p.slow, g.Close().Waited, "only the last answer's time is the agent's")
	})
}
