// Package local runs the embedded PostgreSQL and MinIO.
//
// The services belong to a keeper: a detached process, started by the first
// user. Every user holds a shared lock on one file, and the keeper stops the
// services when it can take that lock for itself. The kernel drops a lock with
// its process, so even a killed user is counted out. If the keeper is
// killed, its service stops, and a user starts another keeper.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"assay/deploy/toolchain"
)

const (
	// gateLock lets one process at a time join or leave.
	gateLock = "gate.lock"
	// usersLock is shared by the users, and exclusive while the keeper stops.
	usersLock = "users.lock"
	// keeperLock is held by the keeper for as long as it lives.
	keeperLock = "keeper.lock"

	lockPoll   = 10 * time.Millisecond
	keeperPoll = 2 * time.Second
)

// Service names one of the embedded services.
type Service string

// The embedded services.
const (
	Postgres Service = "postgres"
	MinIO    Service = "minio"
)

// Options configure [Acquire].
type Options struct {
	// Dir holds a folder for each service: its data, credentials and log.
	Dir   string
	Tools toolchain.Store
	// Progress reports installs.
	Progress func(string)
}

// Handle keeps one service running until it is closed.
type Handle struct {
	Endpoint
	dir   string
	users *flock.Flock
	// unwatch returns once no new keeper can be started for this user.
	unwatch func()
	// Shared is true if another process was already using the service.
	Shared bool
}

// Acquire joins a running service, or installs and starts it. The calling
// program must pass control to [MaybeKeep] first thing in main.
func Acquire(ctx context.Context, service Service, opts Options) (*Handle, error) {
	tool, err := opts.Tools.Ensure(ctx, definitions[service].spec, opts.Progress)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(opts.Dir, string(service))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	gate := flock.New(filepath.Join(dir, gateLock))
	if _, err := gate.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	defer gate.Close()

	h := &Handle{dir: dir, users: flock.New(filepath.Join(dir, usersLock))}
	if _, err := h.users.TryRLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	config := keeperConfig{Service: service, Dir: dir, Tool: tool}
	h.Shared = locked(filepath.Join(dir, keeperLock))
	if !h.Shared {
		err = startKeeper(ctx, config)
	}
	if err == nil {
		h.Endpoint, err = readEndpoint(dir)
	}
	if err != nil {
		h.users.Close()
		return nil, fmt.Errorf("start the embedded %s: %w", service, err)
	}
	watching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { watchKeeper(watching, config) })
	h.unwatch = func() { cancel(); watcher.Wait() }
	return h, nil
}

// watchKeeper replaces a keeper that has died, until ctx ends.
func watchKeeper(ctx context.Context, config keeperConfig) {
	config.KeepPort = true
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(keeperPoll):
		}
		gate := flock.New(filepath.Join(config.Dir, gateLock))
		if entered, _ := gate.TryLock(); entered && !locked(filepath.Join(config.Dir, keeperLock)) {
			startKeeper(ctx, config) //nolint:errcheck // the service's users report that it is away
		}
		gate.Close()
	}
}

// Close leaves the service. The last user waits until it has stopped.
func (h *Handle) Close() error {
	h.unwatch()
	gate := flock.New(filepath.Join(h.dir, gateLock))
	if err := gate.Lock(); err != nil {
		return errors.Join(err, h.users.Close())
	}
	defer gate.Close()
	if err := h.users.Close(); err != nil {
		return err
	}
	if locked(h.users.Path()) {
		// Other users share the lock. A stopping keeper does not.
		if shared, err := h.users.TryRLock(); shared || err != nil {
			return errors.Join(err, h.users.Close())
		}
	}
	keeper := flock.New(filepath.Join(h.dir, keeperLock))
	return errors.Join(keeper.Lock(), keeper.Close())
}

func locked(path string) bool {
	probe := flock.New(path)
	defer probe.Close()
	free, _ := probe.TryLock()
	return !free
}
