package store

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"assay/jobs/store/db"
)

const (
	// PooledPoll is how often a process looks for changes behind a pooler, which passes on no notifications.
	PooledPoll = 100 * time.Millisecond
	// recheckEvery covers notifications lost with a connection.
	recheckEvery = time.Second
)

// A topic is the id of a run or a worker, or one of these, which do not wake those who watch all runs.
const trialTopics = "/"

func questionTopic(trialID string) string { return trialTopics + trialID }
func answerTopic(trialID string) string   { return trialTopics + trialID + "/answer" }
func cancelTopic(trialID string) string   { return trialTopics + trialID + "/cancel" }

// Watcher wakes when something may have changed. The tables say whether it has.
type Watcher struct {
	notifier *notifier
	topic    string
	changed  chan struct{}
}

// Watch follows one run, or all if runID is empty.
func (s *Store) Watch(runID string) *Watcher {
	w := &Watcher{notifier: s.notifier, topic: runID, changed: make(chan struct{}, 1)}
	s.notifier.mu.Lock()
	defer s.notifier.mu.Unlock()
	s.notifier.watchers[w] = struct{}{}
	return w
}

// WatchCancel wakes when a user may have asked a trial to end.
func (s *Store) WatchCancel(trialID string) *Watcher { return s.Watch(cancelTopic(trialID)) }

// WatchQuestions wakes when a trial may have new ones.
func (s *Store) WatchQuestions(trialID string) *Watcher { return s.Watch(questionTopic(trialID)) }

// Wait returns after a change or a second. It returns false if ctx ended.
func (w *Watcher) Wait(ctx context.Context) bool {
	select {
	case <-w.changed:
	case <-time.After(recheckEvery):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Close stops watching.
func (w *Watcher) Close() {
	w.notifier.mu.Lock()
	defer w.notifier.mu.Unlock()
	delete(w.notifier.watchers, w)
}

// notifier wakes this process's watchers when any process changes their topics.
type notifier struct {
	stop func()

	mu       sync.Mutex
	watchers map[*Watcher]struct{}
}

func startNotifier(pool *pgxpool.Pool, pooled bool) *notifier {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	n := &notifier{stop: func() { cancel(); running.Wait() }, watchers: map[*Watcher]struct{}{}}
	follow := n.listen
	if pooled {
		follow = n.poll
	}
	running.Go(func() {
		for ctx.Err() == nil {
			follow(ctx, pool)
			select {
			case <-ctx.Done():
			case <-time.After(recheckEvery):
			}
		}
	})
	return n
}

// listen returns when its connection fails.
func (n *notifier) listen(ctx context.Context, pool *pgxpool.Pool) {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	if err := db.New(conn).Listen(ctx); err != nil {
		return
	}
	n.wake("")
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		n.wake(notification.Payload)
	}
}

// poll does the work of listen with one query for all watchers. A topic has changed if a version of it came or went.
func (n *notifier) poll(ctx context.Context, pool *pgxpool.Pool) {
	var before map[db.TopicVersionsRow]bool
	for {
		versions, err := db.New(pool).TopicVersions(ctx)
		if err != nil {
			return
		}
		now := map[db.TopicVersionsRow]bool{}
		for _, v := range versions {
			now[v] = true
			if !before[v] {
				n.wake(v.Topic)
			}
		}
		for v := range before {
			if !now[v] {
				n.wake(v.Topic)
			}
		}
		before = now
		select {
		case <-ctx.Done():
			return
		case <-time.After(PooledPoll):
		}
	}
}

// wake wakes every watcher if topic is empty.
func (n *notifier) wake(topic string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for w := range n.watchers {
		if topic == "" || w.topic == topic || (w.topic == "" && !strings.HasPrefix(topic, trialTopics)) {
			select {
			case w.changed <- struct{}{}:
			default:
			}
		}
	}
}
