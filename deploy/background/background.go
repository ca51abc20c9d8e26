// Package background runs downloads that outlast the request that asked for them.
package background

import (
	"context"
	"sync"
	"time"
)

// Tasks runs at most one task for each key. It is safe for concurrent use.
type Tasks struct {
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu    sync.Mutex
	tasks map[string]*Task
}

// Task is one try at a piece of work.
type Task struct {
	done chan struct{}

	mu       sync.Mutex
	progress string
	err      error
}

// New returns a set of tasks, which must be closed.
func New() *Tasks {
	ts := &Tasks{tasks: map[string]*Task{}}
	ts.ctx, ts.cancel = context.WithCancel(context.Background())
	return ts
}

// Close ends the tasks, and waits for them.
func (ts *Tasks) Close() {
	ts.cancel()
	ts.work.Wait()
}

// Status is that of the key's latest task, if there was one.
func (ts *Tasks) Status(key string) (progress string, err error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t := ts.tasks[key]; t != nil {
		return t.Status()
	}
	return "", nil
}

// Start returns the key's running task, or else a new one, whose first progress is its title.
func (ts *Tasks) Start(key, title string, work func(ctx context.Context, progress func(string)) error) *Task {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := &Task{done: make(chan struct{}), progress: title}
	if before := ts.tasks[key]; before != nil {
		progress, err := before.Status()
		if progress != "" {
			return before
		}
		t.err = err
	}
	ts.tasks[key] = t
	ts.work.Go(func() {
		defer close(t.done)
		err := work(ts.ctx, func(text string) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.progress = text
		})
		t.mu.Lock()
		defer t.mu.Unlock()
		t.progress, t.err = "", err
	})
	return t
}

// Status gives the latest progress, which is "" once the task has ended. The
// error is why it failed, or while it runs, why the try before it did.
func (t *Task) Status() (progress string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.progress, t.err
}

// Wait reports the task's progress until it ends. If ctx ends first, the task goes on.
func (t *Task) Wait(ctx context.Context, report func(string)) error {
	for last := ""; ; {
		if progress, _ := t.Status(); progress != last && progress != "" {
			last = progress
			report(progress)
		}
		select {
		case <-t.done:
			_, err := t.Status()
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(200 * time.Millisecond):
		}
	}
}
