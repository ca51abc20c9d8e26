package worker

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/providers"
)

func TestARunIsHeldOnlyToTheContextThatItWasPromised(t *testing.T) {
	router := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":{"endpoints":[{"provider_name":"A","tag":"a","context_length":65536}]}}`)
	}))
	defer router.Close()
	goOn := func(promised gateway.Serving) error {
		w := &Worker{Local: &providers.Local{}}
		j := &job{Worker: w, run: &domain.Run{}, record: &result.Trial{}, log: slog.Default()}
		j.run.Settings.Serving = promised
		up := gateway.Upstream{BaseURL: router.URL, Model: "a/m", Dialect: gateway.OpenRouter}
		return j.checkServing(t.Context(), &gateway.Options{Upstream: up})
	}
	require.NoError(t, goOn(gateway.Serving{}), "a run that an older Assay stored")
	require.NoError(t, goOn(gateway.Serving{ContextTokens: 65536}))
	require.ErrorContains(t, goOn(gateway.Serving{ContextTokens: 128_000}), "cannot go on")
}
