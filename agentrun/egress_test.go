package agentrun

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestAnAgentReachesOnlyTheHostsInItsManifest(t *testing.T) {
	t.Parallel()
	serve := func(text string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintln(w, text)
		}))
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	listed, other := serve("from the listed host"), serve("from the other host")
	r := newRig(t, fmt.Sprintf(`for host in %s %s; do
		send "$http_proxy" "GET http://$host/"
		exec 3<>/dev/tcp/127.0.0.1/${HTTPS_PROXY##*:}
		env printf 'CONNECT %%s HTTP/1.0\r\n\r\nGET / HTTP/1.0\r\n\r\n' $host >&3; cat <&3
	done`, listed, other))
	r.Agent.Hosts = []string{listed}
	r.run()

	require.Equal(t, 2, strings.Count(r.printed(), "from the listed host"), r.printed())
	require.Equal(t, 2, strings.Count(r.printed(), "not in the agent's manifest"), r.printed())
	require.NotContains(t, r.printed(), "from the other host")
	_, data := r.events()
	require.Equal(t, []map[string]any{{"host": listed, "allowed": true}, {"host": other, "allowed": false}},
		data[sdk.EventNetwork])
}
