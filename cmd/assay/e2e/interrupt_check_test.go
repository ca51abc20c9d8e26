package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestCtrlCEndsTheCheckAndQueuesNothing(t *testing.T) {
	h := newHome(t)
	asked, left := make(chan struct{}), make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Method == http.MethodPost {
			close(asked)
			<-r.Context().Done()
			close(left)
		}
	}))
	t.Cleanup(slow.Close)
	h.write("config.yaml", fmt.Sprintf("providers: {slow: {baseUrl: %q}}", slow.URL))
	s := h.serve("--role", "api")

	var stderr bytes.Buffer
	cmd := h.command(toy("--agent", "command", "--command", "true", "--provider", "slow", "--model", "m")...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	<-asked
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	require.True(t, strings.HasSuffix(stderr.String(), "assay: interrupt signal received\n"), stderr.String())
	<-left
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)
}
