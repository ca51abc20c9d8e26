package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/jobs/providers"
	"assay/openapi/client"
)

func TestAModelThatCannotBeHadDoesNotStopACampaignThatSkipsIt(t *testing.T) {
	for _, skipRefused := range []bool{false, true} {
		var pulls atomic.Int32
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			refuse := func(why string) {
				w.WriteHeader(http.StatusUnprocessableEntity)
				fmt.Fprintf(w, `{"detail":%q}`, why)
			}
			switch isPull := r.URL.Path == "/api/providers/pull"; {
			case isPull && pulls.Add(1) == 1:
				refuse("it needs a key")
			case isPull:
				fmt.Fprint(w, `data: {"type":"done"}`+"\n\n")
			case pulls.Load() < 2:
				refuse(providers.ErrNotPulled.Error())
			default:
				fmt.Fprint(w, `{"id":"queued"}`)
			}
		}))
		defer api.Close()
		s, err := client.NewClient(api.URL)
		require.NoError(t, err)
		models := []client.ModelRequest{{Provider: "custom", Model: "m"}, {Provider: "ollama", Model: "m"}}
		req := client.CampaignRequest{Models: &models, SkipRefused: &skipRefused}
		campaign, err := decode[client.Campaign](createCampaign(t.Context(), s, req))
		if skipRefused {
			require.NoError(t, err)
			require.Equal(t, "queued", campaign.ID)
		} else {
			require.EqualError(t, err, "it needs a key")
		}
	}
}
