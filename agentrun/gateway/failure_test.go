package gateway_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

const (
	overflowed = "This model's maximum context length is 8192 tokens"
	withTools  = `{"stream":true,"tools":[{"type":"function","function":{"name":"sh"}}]}`
)

func TestWhoseFaultAFailureIs(t *testing.T) {
	ok, bad := hello(), failure(400, "bad role")
	cut := stream(`{"choices":[{"delta":{"content":"h"}}]}`)
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	type replies = []http.Handler
	for name, c := range map[string]struct {
		replies       replies
		calls, tries  int
		failed, ended bool
	}{
		"only 429":              {replies{failure(429, "slow down")}, 2, 21, true, true},
		"only 429, with a wait": {replies{failure(429, "slow down", "Retry-After-Ms", "1")}, 2, 61, true, true},
		"no quota": {
			replies{reply(429, `{"error":{"code":"insufficient_quota"}}`)}, 1, 1, true, true,
		},
		"a refused key":      {replies{failure(401, "no")}, 2, 1, true, true},
		"no credit, later":   {replies{ok, failure(402, "pay")}, 2, 2, true, true},
		"an unknown model":   {replies{failure(400, "x is not a valid model ID")}, 1, 1, true, true},
		"a wrong address":    {replies{reply(404, "404 page not found")}, 1, 1, true, true},
		"a redirect":         {replies{reply(307, "", "Location", "/elsewhere"), ok}, 1, 1, true, true},
		"a web page":         {replies{reply(200, "<html>")}, 1, 8, true, true},
		"down in the middle": {replies{ok, failure(503, "down")}, 2, 22, true, true},
		"hangs up":           {replies{hangUp}, 1, 8, true, true},
		"over the tokens per minute": {
			replies{ok, reply(413, `{"error":{"code":"rate_limit_exceeded"}}`)}, 2, 2, true, false,
		},
		"a bad first request":   {replies{bad}, 1, 1, true, false},
		"a bad request, later":  {replies{ok, bad}, 2, 2, true, false},
		"an image, as a 500":    {replies{ok, failure(500, "image input is not supported")}, 2, 2, true, false},
		"hangs up, later":       {replies{ok, hangUp}, 2, 22, true, true},
		"only bad requests":     {replies{bad}, 6, 5, true, true},
		"no room for the tools": {replies{failure(400, overflowed)}, 1, 1, true, false},
		"a cut stream":          {replies{ok, cut}, 2, 2, true, false},
		"only cut streams":      {replies{cut}, 6, 5, true, true},

		"recovered": {replies{failure(500, "oops"), hangUp, ok}, 1, 3, false, false},
		"an error as a first event": {
			replies{stream(`{"error":{"code":502,"message":"oops"}}`), ok}, 1, 2, false, false,
		},
		"cut, then asked again": {replies{cut, cut, ok, cut, ok}, 5, 5, false, false},
		"an overflow, later":    {replies{ok, failure(400, overflowed)}, 7, 7, false, false},
		"an overflow as a 500": {
			replies{ok, failure(500, "the request exceeds the available context size")}, 2, 2, false, false,
		},
		"a garbled tool call": {replies{reply(400, `{"error":{"code":"tool_use_failed"}}`)}, 1, 1, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := inTurn(c.replies...)
			r := newRig(t, upstream)
			for range c.calls {
				r.chat(withTools)
			}
			a := r.Close()
			require.Len(t, upstream.seen(), c.tries)
			require.Equal(t, c.failed, a.Failure != "", a.Failure)
			if c.ended {
				require.ErrorIs(t, r.ended(), gateway.ErrProvider)
			}
			require.NoError(t, r.ended())
		})
	}
}

func TestAnAnsweredTitleDoesNotShowThatToolsWork(t *testing.T) {
	r := newRig(t, inTurn(hello(), failure(400, "m does not support tools")))
	r.chat("{}")
	r.chat(withTools)
	require.Contains(t, r.Close().Failure, "does not support tools")
}

func TestAProviderThatIsNotThere(t *testing.T) {
	gone := httptest.NewServer(nil)
	r := newRig(t, hello(), func(o *gateway.Options) { o.BaseURL = gone.URL + "/" + key })
	gone.Close()
	status, text := r.post(sdk.WireMessages, "{}")
	require.Equal(t, http.StatusBadGateway, status)
	require.Contains(t, text, `"type":"api_error"`)
	require.ErrorIs(t, r.ended(), gateway.ErrProvider)
	a := r.Close()
	require.Contains(t, a.Failure, "connection refused")
	require.NotContains(t, text+a.Failure, key)
}

func TestAnOverflowIsPutAsEachAgentKnowsIt(t *testing.T) {
	eachRoute(t, func(t *testing.T, agent, _ sdk.Wire, speaks option) {
		status, text := newRig(t, failure(422, overflowed), speaks).post(agent, `{"stream":true}`)
		switch agent {
		case sdk.WireResponses:
			require.Equal(t, http.StatusOK, status)
			require.Regexp(t, `^event: response.failed\n.*"code":"context_length_exceeded"`, text)
		case sdk.WireMessages:
			require.Equal(t, http.StatusBadRequest, status)
			require.JSONEq(t,
				`{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: `+overflowed+
					`"}}`, text)
		default:
			require.Equal(t, http.StatusBadRequest, status)
			require.Contains(t, text, `"code":"context_length_exceeded"`)
		}
	})
}

func TestRetryAfterIsWaitedOffTheClock(t *testing.T) {
	r := newRig(t, inTurn(failure(429, "wait", "Retry-After", "0.02"), failure(503, "wait", "Retry-After-Ms", "10"),
		hello()))
	status, text := r.chat("{}")
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, text, "hello")
	a := r.Close()
	require.Equal(t, []string{"pause", "resume", "pause", "resume"}, r.clock)
	require.Len(t, r.calls, 1)
	require.Equal(t, 2, r.calls[0].Retries)
	require.GreaterOrEqual(t, a.Waited, 30*time.Millisecond)
	require.GreaterOrEqual(t, r.calls[0].WaitedSeconds, 0.03)
	require.Empty(t, a.Failure)
}

// send posts a request whose reply does not matter.
func (r *rig) send(ctx context.Context, body string) <-chan struct{} {
	done, req := make(chan struct{}), r.request(http.MethodPost, paths[sdk.WireChat], body).WithContext(ctx)
	go func() {
		defer close(done)
		if resp, err := r.front.Client().Do(req); err == nil {
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
	}()
	return done
}

func TestAnAgentThatEndsDuringAWait(t *testing.T) {
	task, title := ask("main", "sh", 0, "task"), ask("titles", "", 0, "task")
	for _, c := range []struct {
		waiting, meanwhile string
		failed             bool
	}{{task, "", true}, {title, "", true}, {task, title, true}, {title, task, false}} {
		paused := make(chan struct{})
		r := newRig(t, inTurn(hello(), failure(503, "wait", "Retry-After", "100"), hello()), func(o *gateway.Options) {
			o.Pause = func() func() { close(paused); return func() {} }
		})
		r.chat(task)
		done := r.send(t.Context(), c.waiting)
		<-paused
		if c.meanwhile != "" {
			r.chat(c.meanwhile)
		}
		require.Equal(t, c.failed, r.Close().Failure != "", c)
		<-done
	}
}

func hang(reached chan<- struct{}) http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if reached != nil {
			reached <- struct{}{}
		}
		<-r.Context().Done()
	})
}

func TestASilentProviderIsGivenUpOn(t *testing.T) {
	for says, timeouts := range map[string]gateway.Timeouts{
		"any sign of life": {Probe: time.Millisecond}, "did not answer for": {Silence: time.Millisecond},
	} {
		r := newRig(t, hang(nil), func(o *gateway.Options) { o.Timeouts = timeouts })
		status, _ := r.chat("{}")
		require.Equal(t, http.StatusBadGateway, status)
		require.ErrorIs(t, r.ended(), gateway.ErrProvider)
		require.Contains(t, r.Close().Failure, says)
		require.Zero(t, r.calls[0].Retries)
	}
}

func TestACallCutShortByTheAgentsEnd(t *testing.T) {
	for answers := range 2 {
		t.Run(fmt.Sprint("after ", answers), func(t *testing.T) {
			reached := make(chan struct{})
			r := newRig(t, inTurn([]http.Handler{hello(), hang(reached)}[1-answers:]...))
			for range answers {
				r.chat("{}")
			}
			done := r.send(t.Context(), "{}")
			<-reached
			a := r.Close()
			<-done
			require.True(t, r.calls[answers].Abandoned)
			require.Equal(t, answers == 0, a.Failure != "")
			require.Equal(t, answers == 1, a.Usage.TokensInput != nil)
			require.NoError(t, r.ended())
		})
	}
}

func TestARefusedOptionIsLeftOutUnlessPinned(t *testing.T) {
	const request = `{"output_config":{"effort":"high"}}`
	refusal := failure(400, `"m" does not support thinking`)
	upstream := inTurn(refusal, hello())
	r := newRig(t, upstream)
	for range 2 {
		status, _ := r.post(sdk.WireMessages, request)
		require.Equal(t, http.StatusOK, status)
	}
	require.Contains(t, upstream.seen()[0], "reasoning_effort")
	require.NotContains(t, fmt.Sprint(upstream.seen()[1:]), "reasoning_effort")
	require.Equal(t, []string{"reasoning_effort"}, r.recorded()[1].Dropped)

	upstream = inTurn(refusal, hello())
	r = newRig(t, upstream, func(o *gateway.Options) { o.Sampling.ReasoningEffort = "low" })
	r.post(sdk.WireMessages, request)
	require.Len(t, upstream.seen(), 1)
	require.Contains(t, r.Close().Failure, "does not support thinking")
}

func TestAKeyThatIsAWordIsHiddenInErrorsOnly(t *testing.T) {
	r := newRig(t, inTurn(reply(200, `{"choices":[{"message":{"content":"placeholder = 1"}}]}`),
		failure(401, "bad key placeholder")),
		func(o *gateway.Options) { o.Key = "placeholder" })
	_, answer := r.chat("{}")
	require.Contains(t, answer, "placeholder = 1")
	_, refusal := r.chat("{}")
	require.NotContains(t, refusal+r.Close().Failure, "placeholder")
}

func TestTheBaseURLsQueryIsSentAndNeverShown(t *testing.T) {
	asked := make(chan string, 10)
	r := newRig(t, http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		asked <- req.URL.String()
		panic(http.ErrAbortHandler)
	}), func(o *gateway.Options) { o.BaseURL += "?code=hidden" })
	_, refusal := r.chat("{}")
	require.Equal(t, "/v1/chat/completions?code=hidden", <-asked)
	require.NotContains(t, refusal+r.Close().Failure, "hidden")
}

func TestALateTitleDoesNotMakeUpForAFailedTask(t *testing.T) {
	r := newRig(t, inTurn(failure(400, "this model takes no tools"), hello()))
	r.chat(withTools)
	r.chat("{}")
	require.Contains(t, r.Close().Failure, "takes no tools")
}
