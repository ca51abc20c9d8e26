package gateway_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

func TestModels(t *testing.T) {
	list := func(provider http.Handler) ([]string, error) {
		upstream := inTurn(provider)
		server := httptest.NewServer(upstream)
		ids, err := gateway.Models(t.Context(), gateway.Upstream{Provider: "p", BaseURL: server.URL + "/v1", Key: key})
		server.Close()
		require.Equal(t, "/v1/models", upstream.requests[0].URL.Path)
		require.Equal(t, "Bearer "+key, upstream.requests[0].Header.Get("Authorization"))
		return ids, err
	}
	for body, want := range map[string][]string{
		`{"data":[{"id":"b"},{"id":"a"},{"id":"b"}]}`: {"a", "b"},
		`[{"id":"a"}]`:                  {"a"},
		`{"object":"list","data":null}`: {},
	} {
		ids, err := list(reply(200, body))
		require.NoError(t, err)
		require.Equal(t, want, ids)
	}
	for _, body := range []string{"<html>", "{}"} {
		_, err := list(reply(200, body))
		require.ErrorContains(t, err, "not a list of models")
	}
	_, err := list(failure(401, "bad key "+key))
	require.EqualError(t, err, "list the models of p: 401 Unauthorized: bad key [redacted]")
}

func TestSamplingIsPinnedInTheProvidersFields(t *testing.T) {
	const own = `{"temperature":1,"top_p":1,"max_tokens":9}`
	pin := func(o *gateway.Options) {
		o.Sampling = gateway.Sampling{
			Temperature: new(0.0), TopP: new(0.5), MaxOutputTokens: new(int64(77)), ReasoningEffort: "low",
		}
	}
	eachRoute(t, func(t *testing.T, agent, provider sdk.Wire, speaks option) {
		upstream := inTurn(reply(200, documents[provider]))
		newRig(t, upstream, speaks, pin).post(agent, own)
		for _, field := range append(map[sdk.Wire][]string{
			sdk.WireChat:      {`"max_tokens":77`, `"reasoning_effort":"low"`},
			sdk.WireResponses: {`"max_output_tokens":77`, `"reasoning":{"effort":"low"`},
			sdk.WireMessages:  {`"max_tokens":77`, `"output_config":{"effort":"low"}`},
		}[provider], `"temperature":0`, `"top_p":0.5`) {
			require.Contains(t, upstream.seen()[0], field)
		}
		newRig(t, upstream, speaks).post(agent, own)
		require.Contains(t, upstream.seen()[1], `"temperature":1`)
		// Anthropic takes only one of the two.
		require.Equal(t, agent == provider || provider != sdk.WireMessages,
			strings.Contains(upstream.seen()[1], `"top_p":1`))
	})

	upstream := inTurn(hello())
	newRig(t, upstream, pin, func(o *gateway.Options) { o.Dialect = gateway.OpenAI }).chat(own)
	require.Contains(t, upstream.seen()[0], `"max_completion_tokens":77`)
	require.NotContains(t, upstream.seen()[0], `"max_tokens"`)
}
