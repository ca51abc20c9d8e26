package ollama_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/stretchr/testify/require"

	"assay/deploy/ollama"
)

// These tests script what only a large model, another release or another machine makes Ollama say.

func scripted(t *testing.T, handler http.HandlerFunc) ollama.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return ollama.Server{URL: server.URL + "/v1"}
}

func said(message string) string { return fmt.Sprintf(`{"error":%q}`, message) }

func TestTheModelsFailuresAreToldFromTheServers(t *testing.T) {
	const part = `{"message":{"role":"assistant","content":"a"}}` + "\n"
	for name, c := range map[string]struct {
		status     int
		body, want string
		wantStatus int
	}{
		"garbled at once":  {500, said("error parsing tool call: raw='{'"), "tool_use_failed", 400},
		"garbled later":    {200, part + said("XML syntax error on line 3: unexpected EOF"), "tool_use_failed", 400},
		"a loop":           {200, part + said("prediction aborted, token repeat limit reached"), `"length"`, 200},
		"a loop in a call": {500, said("prediction aborted, token repeat limit reached"), `"length"`, 200},
		"a dead runner":    {200, part + said("an error was encountered while running the model"), "api_error", 500},
		"a garbled runner": {500, said("error unmarshalling llm prediction response"), "api_error", 500},
		"a proxy":          {502, "<html>Bad Gateway", "Bad Gateway", 502},
	} {
		t.Run(name, func(t *testing.T) {
			s := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})
			via := s.Transport(ollama.Model{}, http.DefaultTransport)
			for _, stream := range []bool{false, true} {
				status, reply, err := post(t, via, s.URL, ask("Hi", fmt.Sprint(`"stream":`, stream)))
				require.NoError(t, err)
				require.Contains(t, reply, c.want)
				require.NotContains(t, reply, "usage")
				if !stream {
					require.Equal(t, c.wantStatus, status)
				}
			}
		})
	}
}

func TestAServerThatDiesIsNoLoop(t *testing.T) {
	s := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintln(w, `{"message":{"role":"assistant","content":"a"}}`)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	for _, stream := range []string{`"stream":false`, `"stream":true`} {
		_, _, err := post(t, s.Transport(ollama.Model{}, http.DefaultTransport), s.URL, ask("Hi", stream))
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
}

// machine is an Ollama with one model of 262,144 tokens.
type machine struct {
	version string
	// holds is the largest context that it loads, and gives the largest that it admits to.
	holds, gives, bytesPerToken int64
	loaded                      int64
}

func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req api.ChatRequest
	_ = json.NewDecoder(r.Body).Decode(&req)
	switch r.URL.Path {
	case "/api/version":
		fmt.Fprintf(w, `{"version":%q}`, m.version)
	case "/api/show":
		fmt.Fprint(w, `{"model_info":{"general.architecture":"a","a.context_length":262144}}`)
	case "/api/ps":
		fmt.Fprintf(w, `{"models":[{"name":"m:latest","context_length":%d,"size":%d}]}`,
			min(m.loaded, m.gives), m.loaded*m.bytesPerToken)
	case "/api/chat":
		m.loaded = int64(req.Options["num_ctx"].(float64))
		if m.loaded > m.holds {
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprint(w, said("model requires more system memory (30 GiB) than is available (9 GiB)"))
		}
	}
}

func TestTheContextFollowsTheMemoryUnlessItIsPinned(t *testing.T) {
	const plenty = 1 << 40
	for name, c := range map[string]struct {
		machine
		fits           int64
		fitErr, pinErr string
	}{
		"room for all":     {machine{"0.40.4", plenty, plenty, 0, 0}, 128_000, "", ""},
		"room for a part":  {machine{"0.24.0", 20_000, plenty, 0, 0}, 16_000, "", "fewer --context-tokens"},
		"no room":          {machine{"0.24.0", 8000, plenty, 0, 0}, 0, "a smaller model", "more system memory"},
		"none for tests":   {machine{"0.24.0", plenty, plenty, plenty, 0}, 32_768, "", ""},
		"less than asked":  {machine{"0.24.0", plenty, 4096, 0, 0}, 4096, "", "a context of 4096 tokens"},
		"one that may cut": {machine{version: "0.12.5"}, 0, "upgrade it to 0.12.6", "upgrade it"},
	} {
		t.Run(name, func(t *testing.T) {
			s, model := scripted(t, c.ServeHTTP), ollama.Model{Name: "m", ContextTokens: 128_000}
			served, err := s.Fit(t.Context(), model)
			if c.fitErr != "" {
				require.ErrorContains(t, err, c.fitErr)
			} else {
				require.NoError(t, err)
				require.Equal(t, c.fits, served.ContextTokens)
			}
			served, err = s.Load(t.Context(), model)
			if c.pinErr != "" {
				require.ErrorContains(t, err, c.pinErr)
			} else {
				require.NoError(t, err)
				require.Equal(t, model.ContextTokens, served.ContextTokens)
			}
		})
	}
}
