package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"assay/api"
	"assay/jobs"
	"assay/jobs/domain"
)

// The home's server holds serverLock, and has written its address to serverFile.
const (
	serverLock = "serve.lock"
	serverFile = "serve.url"
)

func (c *cli) serveCommand() *cobra.Command {
	var listen string
	var names []string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the API and work on runs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var roles []domain.Role
			for _, name := range names {
				roles = append(roles, domain.Role(name))
				if !slices.Contains(domain.Roles(), domain.Role(name)) {
					return fmt.Errorf("unknown role %q; valid: %v", name, domain.Roles())
				}
			}
			if len(roles) == 0 {
				roles = domain.Roles()
			}
			return c.serve(cmd.Context(), listen, roles)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:3000",
		"the API's `address`; any but loopback needs ASSAY_TOKEN")
	cmd.Flags().StringSliceVar(&names, "role", nil, "play only these `roles`: api, scheduler, agent, evaluator")
	return cmd
}

func (c *cli) serve(ctx context.Context, listen string, roles []domain.Role) error {
	ctx, stop := untilHangup(ctx)
	defer stop()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTERM, os.Interrupt)
	log := c.logger(c.config.Log.Level.Level)
	s := newStack(c.config, log, func(text string) { log.Info(text) })
	defer s.close()
	defer signal.Stop(signals)
	if err := closeHome(c.config.Home); err != nil {
		return err
	}
	for _, file := range c.config.Files {
		if info, err := os.Stat(file); err == nil && info.Name() == ".env" && info.Mode()&0o004 != 0 {
			log.Warn("other users may read the keys in this file; chmod 600 closes it", "file", file)
		}
	}
	if err := s.openLibrary(); err != nil {
		return err
	}
	for _, p := range s.library.Catalog.All() {
		if p.Err != nil {
			log.Warn("a plugin is broken", "plugin", p.Name(), "error", p.Err)
		}
	}

	// The port first: it is the quickest thing to refuse, and a command that
	// comes early then waits for this server instead of starting its own.
	var listener net.Listener
	access := api.Options{AnyHost: c.config.Env.Get("ASSAY_TOKEN") != ""}
	if slices.Contains(roles, domain.RoleAPI) {
		host, _, err := net.SplitHostPort(listen)
		if err != nil {
			return fmt.Errorf("--listen takes host:port, such as 127.0.0.1:3000: %w", err)
		}
		if !access.AnyHost && !api.IsLoopback(host) {
			return fmt.Errorf("the home's token is not for use over a network; "+
				"set ASSAY_TOKEN to listen on %s, or listen on 127.0.0.1", listen)
		}
		if access.Token, err = c.token(); err != nil {
			return err
		}
		if listener, err = net.Listen("tcp", listen); err != nil {
			return fmt.Errorf("%w; choose another address with --listen", err)
		}
		defer listener.Close()
		s.port = listener
		withdraw, err := s.announce(urlOf(listener))
		if err != nil {
			return err
		}
		// Before the port is free, or a command could send the token to whoever takes it.
		defer withdraw()
	}
	if err := s.openRuns(ctx, roles, false); err != nil {
		return err
	}
	ready := []any{"roles", roles, "home", c.config.Home, "version", version()}
	if listener != nil {
		access.SignIn = signInCode(os.Stdout)
		s.startAPI(listener, access)
		c.printLink(urlOf(listener), access.SignIn)
		ready = append(ready, "url", urlOf(listener))
	}
	log.Info("ready", ready...)

	select {
	case <-ctx.Done():
		log.Info("shutting down")
		drain(signals, s.runs)
		return nil
	case err := <-s.failed:
		return err
	}
}

// signInCode returns a code that lasts as long as it is safe in out, or nil if others can read that.
func signInCode(out *os.File) *api.SignInCode {
	info, err := out.Stat()
	switch {
	case err != nil:
		return nil
	case info.Mode()&os.ModeCharDevice != 0:
		return api.NewSignInCode(30 * 24 * time.Hour)
	case info.Mode()&forOthers != 0:
		return nil
	}
	// A pipe may lead to a log.
	return api.NewSignInCode(10 * time.Minute)
}

// printLink keeps the code out of the log, and puts it after #, which a browser sends to nobody.
func (c *cli) printLink(url string, code *api.SignInCode) {
	link, hint := url+"/", " (sign in with what assay token prints)"
	if code != nil {
		link, hint = link+"#code="+code.Text, ""
	}
	//nolint:errcheck // serving matters more
	c.print(map[string]string{"dashboard": link}, func(out *table) { out.line("Dashboard: %s%s", link, hint) })
}

// drain lets the jobs under way finish after SIGTERM, until another signal comes.
func drain(signals <-chan os.Signal, runs *jobs.Service) {
	select {
	case first := <-signals:
		if first != syscall.SIGTERM {
			return
		}
	case <-time.After(100 * time.Millisecond):
		return // a hang-up
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		select {
		case <-signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	runs.Drain(ctx)
}

func urlOf(l net.Listener) string {
	address := *l.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

// announce makes this the home's server, unless it has one.
func (s *stack) announce(url string) (withdraw func(), err error) {
	lock := flock.New(s.path(serverLock))
	// A command that looks for the server holds the lock for a moment.
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		s.log.Info("this home has another server, which its commands will use")
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	file := s.path(serverFile)
	s.onClose(lock.Close)
	err = errors.Join(os.WriteFile(file+".new", []byte(url), 0o600), os.Rename(file+".new", file))
	return func() { os.Remove(file) }, err
}

// homeServer returns the address of the home's server, or "".
func homeServer(home string) string {
	url, err := os.ReadFile(filepath.Join(home, serverFile))
	if err != nil {
		return ""
	}
	lock := flock.New(filepath.Join(home, serverLock))
	defer lock.Close()
	if dead, _ := lock.TryRLock(); dead {
		return ""
	}
	return string(url)
}

func (c *cli) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	info, err := os.Stderr.Stat()
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	if format := c.config.Log.Format; format == "text" || (format == "auto" && terminal) {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}
