package providers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/jobs/domain"
)

func TestARunStaysWithTheAddressThatItWasSubmittedFor(t *testing.T) {
	all := Providers{"p": {BaseURL: "https://user:password@models.example/v1?key=k", Key: "dummy"}}
	settings := domain.Settings{
		Request: domain.RunRequest{Provider: "p", Model: "m"}, ProviderURL: all["p"].PublicURL(),
	}
	require.Equal(t, "https://models.example/v1", settings.ProviderURL)
	opts, err := all.GatewayOptions(settings)
	require.NoError(t, err)
	require.Equal(t, []string{"dummy", "m"}, []string{opts.Key, opts.Model})

	all["p"] = Provider{BaseURL: "https://other.example/v1"}
	_, err = all.GatewayOptions(settings)
	require.ErrorContains(t, err, "is https://other.example/v1 now")
}

func TestAPinnedHostIsCheckedAgainstOneListing(t *testing.T) {
	var listings atomic.Int32
	router := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		listings.Add(1)
		fmt.Fprint(w, `{"data":{"endpoints":[{"provider_name":"A","tag":"a","context_length":65536}]}}`)
	}))
	defer router.Close()
	all, known := Providers{"router": {BaseURL: router.URL, Dialect: gateway.OpenRouter}}, Listings{}
	settle := func(host string) (gateway.Serving, error) {
		req := domain.RunRequest{Provider: "router", Model: "a/m", Sampling: &gateway.Sampling{Host: host}}
		return all.Settle(t.Context(), req, known)
	}

	serving, err := settle("a")
	require.NoError(t, err)
	require.EqualValues(t, 65536, serving.ContextTokens)
	_, err = settle("b")
	require.ErrorAs(t, err, new(*domain.Refusal))
	require.EqualValues(t, 1, listings.Load())
}
