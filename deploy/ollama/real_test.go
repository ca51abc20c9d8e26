package ollama_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"assay/plugins/slow"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/openai"
	"github.com/stretchr/testify/require"

	"assay/deploy/ollama"
	"assay/deploy/ollama/ollamatest"
)

// post sends a request of Chat Completions, as the gateway does.
func post(t *testing.T, via http.RoundTripper, address, body string) (status int, reply string, err error) {
	t.Helper()
	client := &http.Client{Transport: via}
	resp, err := client.Post(address+"/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

func ask(text, more string) string {
	return `{"model":"` + ollamatest.Model + `","temperature":0,` +
		`"messages":[{"role":"user","content":"` + text + `"}],` + more + "}"
}

// saying is a field that makes the model write one JSON value. Each digit is a token.
func saying(value string) string {
	return `"response_format":{"type":"json_schema","json_schema":{"schema":{"const":` + value + "}}}"
}

func TestARealOllama(t *testing.T) {
	slow.Test(t)
	own := ollamatest.Start(t)
	address, err := own.Address(t.Context())
	require.NoError(t, err)
	// From here on it stands for the user's, which Assay did not configure.
	s := own.Own.Or(t.Context(), ollama.Server{URL: address.String() + "/v1"})
	require.Nil(t, s.Own)
	small := ollama.Model{Name: ollamatest.Model, ContextTokens: 256}
	via := s.Transport(small, http.DefaultTransport)
	chat := func(t *testing.T, body string) (c openai.ChatCompletion) {
		status, reply, err := post(t, via, s.URL, body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status, reply)
		require.NoError(t, json.Unmarshal([]byte(reply), &c))
		return c
	}

	t.Run("the context is the model's own, or what is pinned, and never less in silence", func(t *testing.T) {
		wide := ollama.Model{Name: ollamatest.Model, ContextTokens: 128_000}
		_, err := s.Load(t.Context(), wide)
		require.ErrorContains(t, err, "has a context of 8192 tokens in Ollama, and the run asks for 128000")
		served, err := s.Fit(t.Context(), wide)
		require.NoError(t, err)
		require.EqualValues(t, ollamatest.Context, served.ContextTokens)
		require.Equal(t, []string{"Q8_0", "0.24.0"}, []string{served.Quantization, served.Version})
		served, err = s.Load(t.Context(), small)
		require.NoError(t, err)
		require.Equal(t, small.ContextTokens, served.ContextTokens)
	})
	t.Run("a second name for loaded weights is found", func(t *testing.T) {
		client, err := s.Client(t.Context())
		require.NoError(t, err)
		_, err = s.Load(t.Context(), small)
		require.NoError(t, err)
		_, err = client.Copy(t.Context(), &api.CopyRequest{Source: ollamatest.Model, Destination: "alias"})
		require.NoError(t, err)
		_, err = s.Load(t.Context(), ollama.Model{Name: "alias", ContextTokens: small.ContextTokens})
		require.NoError(t, err)
	})
	t.Run("a prompt that does not fit is refused", func(t *testing.T) {
		// The last message fits, so left to itself Ollama drops the first.
		long := `{"messages":[{"role":"user","content":"` + strings.Repeat("word ", 300) + `"},` +
			`{"role":"assistant","content":null},{"role":"user","content":"Hi"}],"max_tokens":1,"stream":true}`
		status, reply, err := post(t, via, s.URL, long)
		require.NoError(t, err)
		require.Equal(t, http.StatusBadRequest, status, reply)
		require.Contains(t, reply, "exceeds the context length")
	})
	t.Run("an answer ends where the context does, and a cached prompt counts in full", func(t *testing.T) {
		body := ask(strings.Repeat("word ", 225), saying(`"`+strings.Repeat("12", 50)+`"`))
		first, again := chat(t, body), chat(t, body)
		require.Equal(t, "length", *first.Choices[0].FinishReason)
		require.InDelta(t, small.ContextTokens, first.Usage.TotalTokens, 1)
		require.Greater(t, first.Usage.PromptTokens, 225)
		require.Equal(t, first.Usage.PromptTokens, again.Usage.PromptTokens)
	})
	t.Run("a tool call comes through", func(t *testing.T) {
		c := chat(t, ask("Look.", `"tools":[{"type":"function","function":{"name":"look"}}],`+
			saying(`{"name":"look","arguments":{"path":"a.py"}}`)))
		require.Equal(t, "tool_calls", *c.Choices[0].FinishReason)
		require.JSONEq(t, `{"path":"a.py"}`, c.Choices[0].Message.ToolCalls[0].Function.Arguments)
	})
	t.Run("a loop that Ollama breaks off is an answer that met a limit", func(t *testing.T) {
		status, reply, err := post(t, via, s.URL, ask("Hi", `"stream":true,`+saying(`"`+strings.Repeat("0", 50)+`"`)))
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status)
		require.NotContains(t, reply, "usage", "Ollama gave no counts")
		require.True(t, strings.HasSuffix(reply, `"finish_reason":"length"}]}`+"\n\ndata: [DONE]\n\n"), reply)
	})
}

func TestOnlyAnIdlePortOfThisMachineIsReplaced(t *testing.T) {
	own := &ollama.Own{}
	require.Same(t, own, own.Or(t.Context(), ollama.Server{URL: ollamatest.Nowhere(t)}).Own)
	// It is not even called.
	require.Nil(t, own.Or(t.Context(), ollama.Server{URL: "http://gpu.invalid:11434/v1"}).Own)
}
