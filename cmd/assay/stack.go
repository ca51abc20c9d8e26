package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/cmd/assay/config"
	"assay/cmd/assay/telemetry"
	"assay/deploy/local"
	"assay/deploy/toolchain"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/store"
	"assay/plugins"
)

// stack is the parts of a server that a process has started.
type stack struct {
	config   *config.Config
	log      *slog.Logger
	progress func(string)
	closers  []func() error
	// startLimit is how long it waits at its start for a service that is away.
	startLimit time.Duration
	// port, if set, is where the API will be served.
	port net.Listener

	library *library.Library
	runs    *jobs.Service
	// failed gets the error that ends the server before its time.
	failed chan error
}

func newStack(cfg *config.Config, log *slog.Logger, progress func(string)) *stack {
	return &stack{config: cfg, log: log, progress: progress, failed: make(chan error, 1)}
}

func (s *stack) onClose(f func() error) { s.closers = append(s.closers, f) }

// close stops the parts, last first.
func (s *stack) close() {
	for _, f := range slices.Backward(s.closers) {
		if err := f(); err != nil {
			s.log.Warn("shutting down", "error", err)
		}
	}
	s.closers = nil
}

func (s *stack) path(name string) string { return filepath.Join(s.config.Home, name) }

func (s *stack) tools() toolchain.Store { return toolchain.Store{Dir: s.path("toolchains")} }

// private makes a folder of the home that other users cannot enter.
func (s *stack) private(name string) (string, error) {
	if err := os.MkdirAll(s.path(name), 0o700); err != nil {
		return "", fmt.Errorf("%w; set ASSAY_HOME to a folder that you can write to", err)
	}
	return s.path(name), nil
}

func (s *stack) openLibrary() error {
	data, err := s.private("data")
	if err != nil {
		return err
	}
	// The binary embeds reference solutions, and may be installed in /usr/bin.
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	hide := []string{s.config.Home, binary}
	for _, file := range s.config.Files {
		hide = append(hide, filepath.Dir(file))
	}
	limits := s.config.Limits
	runtime, err := sandbox.NewRuntime(sandbox.Options{
		Isolation: s.config.Sandbox, Tools: s.tools(), Dir: s.path("work"), Hide: hide,
		FreshWorkspaces: s.config.Workspaces == "fresh",
		Limits: sandbox.Limits{
			Processes: uint64(limits.Processes), MemoryBytes: int64(limits.Memory), DiskBytes: int64(limits.Disk),
		},
	})
	if err != nil {
		return err
	}
	s.onClose(runtime.Close)
	s.library = library.New(plugins.Load(s.path("plugins")), s.tools(), runtime, data)
	s.library.Env = s.config.Env
	return nil
}

func (s *stack) acquire(ctx context.Context, service local.Service) (*local.Handle, error) {
	dir, err := s.private("services")
	if err != nil {
		return nil, err
	}
	return local.Acquire(ctx, service, local.Options{Dir: dir, Tools: s.tools(), Progress: s.progress})
}

// bucket returns the object store's settings, and the embedded one if that is what they name.
func (s *stack) bucket(ctx context.Context) (artifacts.Options, *local.Handle, error) {
	opts, err := s.config.ObjectStore()
	if err != nil || opts.Endpoint != "" {
		return opts, nil, err
	}
	minio, err := s.acquire(ctx, local.MinIO)
	if err != nil {
		return opts, nil, err
	}
	opts.Endpoint, opts.AccessKey, opts.SecretKey = "http://"+minio.Address(), minio.User, minio.Password
	opts.Embedded = true
	return opts, minio, nil
}

func (s *stack) openObjects(ctx context.Context) (*artifacts.Store, error) {
	opts, minio, err := s.bucket(ctx)
	if err != nil {
		return nil, err
	} else if minio != nil {
		s.onClose(minio.Close)
	}
	var objects *artifacts.Store
	err = s.retryOpen(ctx, "object store", artifacts.Away, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, commandStartLimit)
		defer cancel()
		objects, err = artifacts.Open(ctx, opts)
		return err
	})
	return objects, err
}

func (s *stack) openDatabase(ctx context.Context) (*store.Store, error) {
	url := s.config.Env.Get("ASSAY_DATABASE_URL")
	if url == "" {
		postgres, err := s.acquire(ctx, local.Postgres)
		if err != nil {
			return nil, err
		}
		s.onClose(postgres.Close)
		url = postgres.DatabaseURL()
	}
	var db *store.Store
	err := s.retryOpen(ctx, "database", store.Away, func() (err error) { db, err = store.Open(ctx, url); return err })
	if err == nil {
		s.onClose(func() error { db.Close(); return nil })
	}
	return db, err
}

// openStorage starts the two services side by side.
func (s *stack) openStorage(ctx context.Context, opts *jobs.Options) error {
	if bucket, err := s.config.ObjectStore(); err != nil {
		return err
	} else if bucket.AWS != nil {
		// One after the other, so that missing credentials are refused before a database is installed.
		if opts.Objects, err = s.openObjects(ctx); err == nil {
			opts.Store, err = s.openDatabase(ctx)
		}
		return err
	}
	other := newStack(s.config, s.log, s.progress)
	other.startLimit, other.port = s.startLimit, s.port
	s.onClose(func() error { other.close(); return nil })
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { opts.Store, err = s.openDatabase(ctx); return err })
	group.Go(func() (err error) { opts.Objects, err = other.openObjects(ctx); return err })
	return group.Wait()
}

// openRuns starts the storage, and the given roles other than the API.
func (s *stack) openRuns(ctx context.Context, roles []domain.Role, private bool) error {
	s.startLimit = forever
	if private {
		s.startLimit = commandStartLimit
	}
	stopTracing, err := telemetry.Start(ctx, s.config.Env, version(), s.log)
	if err != nil {
		return err
	}
	s.onClose(func() error { return within(5*time.Second, stopTracing) })
	if slices.Contains(roles, domain.RoleAgent) || slices.Contains(roles, domain.RoleEvaluator) {
		if err := s.library.Runtime.Check(ctx, s.progress); err != nil {
			return err
		}
	}
	opts := jobs.Options{
		Library: s.library, Providers: s.config.ResolveProviders(), Secrets: s.config.Secrets(),
		Limits: s.config.TrialLimits(), Timeout: time.Duration(s.config.Defaults.Timeout),
		RetentionBytes: int64(s.config.Retention.Evidence), Concurrency: s.config.Concurrency,
		Drain: time.Duration(s.config.Drain), Roles: roles, Private: private, Version: version(),
		Log: s.log, Progress: s.progress,
	}
	if opts.Build, err = buildID(); err != nil {
		return err
	}
	if err := s.openStorage(ctx, &opts); err != nil {
		return err
	}
	if err := s.openRetrieval(&opts); err != nil {
		return err
	}
	err = s.retryOpen(ctx, "database", store.Away, func() (err error) {
		if s.runs, err = jobs.New(opts); err != nil {
			return err
		}
		return s.runs.Start(ctx)
	})
	if err != nil {
		return err
	}

	// The workers outlast ctx, so that an interrupted command can still stop its run.
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, 1)
	go func() { done <- s.runs.Run(working) }()
	s.onClose(func() error { stop(); return <-done })
	return nil
}

func within(limit time.Duration, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return f(ctx)
}
