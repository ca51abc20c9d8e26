package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"

	"assay/deploy/retry"
)

// How long a process waits at its start for the database or the object store.
const (
	forever           = retry.Forever
	commandStartLimit = 30 * time.Second
)

// retryOpen calls open until it works, is refused, or the stack's startLimit has passed.
func (s *stack) retryOpen(ctx context.Context, service string, away func(error) bool, open func() error) error {
	start := time.Now()
	var warned time.Time
	var stopDeclining func()
	notify := func(err error) {
		if time.Since(warned) > time.Minute {
			warned = time.Now()
			s.log.Warn("waiting for the "+service, "error", err)
		}
		// Commands that came early wait at the port, and must not wait for ever.
		if stopDeclining == nil && s.port != nil && time.Since(start) >= commandStartLimit {
			why := fmt.Sprintf("the server has not started: it is waiting for the %s; its log says why", service)
			stopDeclining = decline(s.port, why)
		}
	}
	err := retry.Policy{Limit: s.startLimit, Transient: away, Notify: notify}.Do(ctx, open)
	if stopDeclining != nil {
		stopDeclining()
	}
	return err
}

// decline answers every request with 503 until stop is called, and leaves the port open.
func decline(port net.Listener, why string) (stop func()) {
	tcp, ok := port.(*net.TCPListener)
	if !ok {
		return func() {}
	}
	file, err := tcp.File()
	if err != nil {
		return func() {}
	}
	defer file.Close()
	twin, err := net.FileListener(file)
	if err != nil {
		return func() {}
	}
	unavailable := func(w http.ResponseWriter, _ *http.Request) {
		const status = http.StatusServiceUnavailable
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(status)
		//nolint:errcheck // the client hung up
		json.NewEncoder(w).Encode(map[string]any{"status": status, "title": http.StatusText(status), "detail": why})
	}
	server := &http.Server{ReadHeaderTimeout: 30 * time.Second, Handler: http.HandlerFunc(unavailable)}
	go server.Serve(twin) //nolint:errcheck // it ends with stop
	return func() { server.Close(); twin.Close() }
}
