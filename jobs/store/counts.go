package store

import (
	"context"
	"sync"
)

// finalCounts remembers the counts of runs that have ended, which change only with a new event.
type finalCounts struct {
	mu     sync.Mutex
	counts map[[2]int64]Counts
}

// CountsOf is [Store.Counts], but reads an ended run's trials only once.
func (s *Store) CountsOf(ctx context.Context, runs []*Run) (map[string]Counts, error) {
	const most = 10_000
	known, missing := map[string]Counts{}, []string{}
	s.final.mu.Lock()
	for _, run := range runs {
		if counts, ok := s.final.counts[[2]int64{run.Seq, run.LastEvent}]; ok && run.Status.Final() {
			known[run.ID] = counts
		} else {
			missing = append(missing, run.ID)
		}
	}
	s.final.mu.Unlock()
	fresh, err := s.Counts(ctx, missing)
	if err != nil {
		return nil, err
	}

	s.final.mu.Lock()
	defer s.final.mu.Unlock()
	if s.final.counts == nil || len(s.final.counts) > most {
		s.final.counts = map[[2]int64]Counts{}
	}
	for _, run := range runs {
		if counts, ok := fresh[run.ID]; ok {
			if known[run.ID] = counts; run.Status.Final() {
				s.final.counts[[2]int64{run.Seq, run.LastEvent}] = counts
			}
		}
	}
	return known, nil
}
