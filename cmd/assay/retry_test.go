package main

import (
	"context"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts"
)

func TestACommandGivesUpOnAServiceAndARoleDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wait := func(startLimit time.Duration) error {
			s, back := &stack{log: slog.New(slog.DiscardHandler), startLimit: startLimit}, time.Now().Add(time.Hour)
			return s.retryOpen(t.Context(), "database", artifacts.Unreachable, func() error {
				if time.Now().Before(back) {
					return io.EOF
				}
				return nil
			})
		}
		require.ErrorIs(t, wait(commandStartLimit), io.EOF)
		require.NoError(t, wait(forever))
	})
}

func TestHowLongAStartWaitsAndHowOftenItSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		startLimit      time.Duration
		err             error
		calls, warnings int
	}{
		"doctor":    {0, io.EOF, 1, 0},
		"a command": {commandStartLimit, io.EOF, 31, 1},
		"a role":    {forever, io.EOF, 150, 3},
		"a refusal": {forever, fs.ErrPermission, 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 150*time.Second)
			defer cancel()
			var log strings.Builder
			s, calls := &stack{log: slog.New(slog.NewTextHandler(&log, nil)), startLimit: c.startLimit}, 0
			err := s.retryOpen(ctx, "database", artifacts.Unreachable, func() error {
				calls++
				time.Sleep(time.Millisecond)
				return c.err
			})
			require.Same(t, c.err, err, name)
			require.Equal(t, c.calls, calls, name)
			require.Equal(t, c.warnings, strings.Count(log.String(), "waiting for the database"), name)
		})
	}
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
