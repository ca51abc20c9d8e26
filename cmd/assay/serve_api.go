package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"assay/api"
)

// startAPI serves until the stack is closed. opts needs only say who may call.
func (s *stack) startAPI(listener net.Listener, opts api.Options) {
	opts.Library, opts.Providers, opts.Runs = s.library, s.config.ResolveProviders(), s.runs
	opts.Log, opts.Progress = s.log, s.progress
	if s.runs != nil {
		opts.Ollama = s.runs.Local.Ollama
	} else {
		opts.Ollama = s.openOllama(s.ownOllama())
	}
	// Ending this context ends the event streams, which Shutdown would wait for.
	streams, endStreams := context.WithCancel(context.Background())
	server := &http.Server{
		Handler:           api.New(opts),
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		BaseContext:       func(net.Listener) context.Context { return streams },
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	}()
	s.onClose(func() error {
		endStreams()
		if within(2*time.Second, server.Shutdown) != nil {
			return server.Close()
		}
		return nil
	})
}
