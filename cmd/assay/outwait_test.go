package main

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts"
)

func TestACommandGivesUpOnAServiceAndARoleDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wait := func(patience time.Duration) error {
			s, back := &stack{log: slog.New(slog.DiscardHandler), patience: patience}, time.Now().Add(time.Hour)
			return s.outwait(t.Context(), "database", artifacts.Unreachable, func() error {
				if time.Now().Before(back) {
					return io.EOF
				}
				return nil
			})
		}
		require.ErrorIs(t, wait(commandPatience), io.EOF)
		require.NoError(t, wait(forever))
	})
}

func TestAPortThatDeclinedCanStillServe(t *testing.T) {
	port, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	status := func() int {
		resp, err := http.Get("http://" + port.Addr().String())
		require.NoError(t, err)
		defer resp.Body.Close()
		return resp.StatusCode
	}
	stop := decline(port, "not yet")
	require.Equal(t, http.StatusServiceUnavailable, status())
	stop()

	server := &http.Server{Handler: http.NotFoundHandler()}
	go server.Serve(port) //nolint:errcheck // it ends with Close
	require.Equal(t, http.StatusNotFound, status())
	require.NoError(t, server.Close())
}
