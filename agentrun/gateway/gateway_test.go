package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
)

const key = "sk-real/key-0123456789"

type rig struct {
	*gateway.Gateway
	t     *testing.T
	url   string
	calls []gateway.Call
}

func newRig(t *testing.T, provider http.Handler) *rig {
	upstream := httptest.NewServer(provider)
	t.Cleanup(upstream.Close)
	r := &rig{t: t}
	r.Gateway = gateway.New(t.Context(), gateway.Options{Upstream: gateway.Upstream{Provider: "p", BaseURL: upstream.URL + "/v1/", Key: key, Model: "pinned"},
		OnCall: func(c gateway.Call, _ gateway.Exchange) { r.calls = append(r.calls, c) }})
	front := httptest.NewServer(r.Gateway)
	t.Cleanup(front.Close)
	r.url = front.URL
	return r
}

func (r *rig) request(token, path, body string) *http.Request {
	req, err := http.NewRequest(http.MethodPost, r.url+path, strings.NewReader(body))
	require.NoError(r.t, err)
	req.Header.Set("Authorization", "Bearer "+token)
	return req
}

func (r *rig) post(token, path, body string) (int, string) {
	resp, err := http.DefaultClient.Do(r.request(token, path, body))
	require.NoError(r.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(r.t, err)
	return resp.StatusCode, string(text)
}

func (r *rig) chat(body string) (int, string) { return r.post(r.Token(), "/v1/chat/completions", body) }

func hello() *scripted.Model {
	return &scripted.Model{Script: func(scripted.Request) scripted.Answer { return scripted.Answer{Text: "hello"} }}
}

func TestPinsTheModelSwapsTheKeyAndCounts(t *testing.T) {
	model := hello()
	r := newRig(t, model)
	for _, body := range []string{`{"model":"other"}`, `{"model":"other","stream":true}`} {
		status, text := r.chat(body)
		require.Equal(t, http.StatusOK, status)
		require.Contains(t, text, "hello")
	}
	for _, req := range model.Requests() {
		require.Equal(t, "pinned", req.Model)
		require.Equal(t, "Bearer "+key, req.Header.Get("Authorization"))
	}
	a := r.Close()
	require.Empty(t, a.Failure)
	require.Equal(t, []string{scripted.ServedModel}, a.ServedModels)
	u := a.Usage
	require.Equal(t, []int64{2, 2000, 1800, 100, 20, 1000},
		[]int64{*u.ModelCalls, *u.TokensInput, *u.TokensCacheRead, *u.TokensOutput, *u.TokensReasoning, *u.ContextTokens})
	require.Nil(t, u.CostUSD)
	require.Nil(t, u.TokensCacheWrite)
}

func TestRefusesWhatIsNotTheAgentsChat(t *testing.T) {
	model := hello()
	r := newRig(t, model)
	for _, c := range []struct {
		token, path, body string
		status            int
	}{
		{"wrong", "/v1/chat/completions", "{}", 401},
		{r.Token(), "/v1/files", "{}", 404},
		{r.Token(), "/v1/chat/completions", "null", 400},
		{r.Token(), "/v1/chat/completions", "[", 400},
	} {
		status, _ := r.post(c.token, c.path, c.body)
		require.Equal(t, c.status, status, c)
	}
	require.Empty(t, model.Requests())
}

func TestAKeyEchoedOverTwoWritesIsHidden(t *testing.T) {
	for _, status := range []int{200, 401} {
		r := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.WriteHeader(status)
			fmt.Fprint(w, `data: {"error":{"message":"bad key `+key[:12])
			w.(http.Flusher).Flush()
			fmt.Fprint(w, key[12:]+` or `+strings.ReplaceAll(key, "/", `\/`)+"\"}}\n\n")
		}))
		_, text := r.chat(`{"stream":true}`)
		all := text + r.Close().Failure + fmt.Sprint(r.calls)
		require.Contains(t, text, "bad key [redacted] or [redacted]")
		require.NotContains(t, all, "0123456789")
	}
}

func TestStreamsBeforeTheProviderHasFinished(t *testing.T) {
	release := make(chan struct{})
	r := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: {\"first\":1}\n\n")
		w.(http.Flusher).Flush()
		<-release
	}))
	resp, err := http.DefaultClient.Do(r.request(r.Token(), "/v1/chat/completions", `{"stream":true}`))
	require.NoError(t, err)
	defer resp.Body.Close()
	in := bufio.NewReader(resp.Body)
	line, err := in.ReadString('\n')
	close(release)
	require.NoError(t, err)
	require.Equal(t, "data: {\"first\":1}\n", line)
	_, _ = io.Copy(io.Discard, in)
	require.Contains(t, r.Close().Failure, "stream ended before its answer")
}

func TestWhoseFaultAFailureIs(t *testing.T) {
	for name, c := range map[string]struct {
		statuses []int
		provider bool
	}{
		"only 429":                      {[]int{429, 429}, true},
		"a refused key":                 {[]int{401}, true},
		"an unknown model":              {[]int{400}, true},
		"down in the middle":            {[]int{200, 503}, true},
		"recovered":                     {[]int{500, 200}, false},
		"the context overflowed, later": {[]int{200, 400}, false},
	} {
		t.Run(name, func(t *testing.T) {
			model, next := hello(), make(chan int, 1)
			r := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				if status := <-next; status != 200 {
					http.Error(w, "no", status)
					return
				}
				model.ServeHTTP(w, req)
			}))
			for _, status := range c.statuses {
				next <- status
				got, _ := r.chat("{}")
				require.Equal(t, status, got)
			}
			require.Equal(t, c.provider, r.Close().Failure != "")
		})
	}
}

func TestTokensAreNullIfAnAnswerLackedThem(t *testing.T) {
	model, first := hello(), make(chan bool, 1)
	r := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if <-first {
			model.ServeHTTP(w, req)
		} else {
			fmt.Fprint(w, `{"choices":[{"message":{"content":"x"}}]}`)
		}
	}))
	for _, is := range []bool{true, false} {
		first <- is
		r.chat("{}")
	}
	usage := r.Close().Usage
	require.Nil(t, usage.TokensInput)
	require.EqualValues(t, 2, *usage.ModelCalls)
}
