package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"

	"assay/api"
	"assay/cmd/assay/config"
	"assay/jobs/domain"
	"assay/openapi/client"
)

// need is how much of a server a command must start, if none is running.
type need int

const (
	needCatalog need = iota
	needStorage
	needWorkers
)

// server is the API that a command talks to.
type server = *client.Client

// target returns ASSAY_URL, else the home's server, else "", and the token to
// send there. The home's own token goes to the home's server alone.
func (c *cli) target() (url, token string, err error) {
	url, home := c.config.Env.Get("ASSAY_URL"), homeServer(c.config.Home)
	if url != "" && !config.IsHTTP(url) {
		return "", "", fmt.Errorf("ASSAY_URL is %q, and must start with http:// or https://", url)
	}
	// localhost is not used as it is: it also names ::1, where another user may listen.
	numeric := strings.Replace(strings.TrimRight(url, "/"), "//localhost:", "//127.0.0.1:", 1)
	if home != "" && (url == "" || numeric == home) {
		token, err = c.token()
		return home, token, err
	}
	return url, c.config.Env.Get("ASSAY_TOKEN"), nil
}

// withServer calls f with the [cli.target], else a private server.
func (c *cli) withServer(ctx context.Context, n need, f func(context.Context, server) error) error {
	url, token, err := c.target()
	if err != nil {
		return err
	}
	if url != "" {
		authorize := func(_ context.Context, req *http.Request) error {
			if token != "" {
				req.Header.Set("Authorization", "Bearer "+token)
			}
			return nil
		}
		remote, err := client.NewClient(url, client.WithRequestEditorFn(authorize))
		if err != nil {
			return err
		}
		return f(ctx, remote)
	}
	if err := closeHome(c.config.Home); err != nil {
		return err
	}

	// The command shows its run's progress itself.
	level := c.config.Log.Level.Level
	if level == slog.LevelInfo {
		level = slog.LevelWarn
	}
	s := newStack(c.config, c.logger(level), progress)
	defer s.close()
	err = s.openLibrary()
	if err == nil && n == needStorage {
		err = s.openRuns(ctx, []domain.Role{domain.RoleAPI}, true)
	} else if err == nil && n == needWorkers {
		err = s.openRuns(ctx, domain.Roles(), true)
	}
	if err != nil {
		return err
	}
	pipe := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	s.startAPI(pipe, api.Options{})
	private, err := client.NewClient("http://localhost",
		client.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: pipe.dial}}))
	if err != nil {
		return err
	}
	// The run cannot go on without this process. One on another server can.
	ctx, stop := untilHangup(ctx)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case err := <-s.failed:
			cancel(err)
		case <-ctx.Done():
		}
	}()
	return f(ctx, private)
}

// pipeListener serves in memory, where no other user of the machine can connect.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case l.conns <- theirs:
		return ours, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "private"} }
