package scheduler

import (
	"context"
	"slices"

	"assay/jobs/domain"
	"assay/jobs/lifecycle"
)

// explainWaits tells the runs that no worker can take what is missing.
func (s *Scheduler) explainWaits(ctx context.Context) error {
	runs, err := s.Store.Unserved(ctx)
	if err != nil || len(runs) == 0 {
		return err
	}
	workers, err := s.Store.Workers(ctx)
	if err != nil {
		return err
	}
	for _, run := range runs {
		lacks := Lacking(workers, run.Settings.Needs(domain.OfferEvaluator))
		if lacks == nil {
			lacks = Lacking(workers, run.Settings.Needs(domain.OfferAgent))
		}
		event := lifecycle.Unserved{Lacks: lacks, LastEvent: run.LastEvent}
		// A transaction that changed nothing would still wake all who watch the run, every second.
		if _, effects := lifecycle.Step(lifecycle.State{Run: *run}, event); lacks == nil || len(effects) == 0 {
			continue
		}
		if err := s.Send(ctx, run.ID, "", event); err != nil {
			return err
		}
	}
	return nil
}

// Lacking gives the role that needs start with, and what the closest worker
// with that role lacks. It gives nil if one lacks nothing.
func Lacking(workers []*domain.Worker, needs []string) []string {
	var fewest []string
	for _, w := range workers {
		if w.Queue != domain.SharedQueue || w.Draining || !slices.Contains(w.Offers, needs[0]) {
			continue
		}
		lacks := slices.DeleteFunc(slices.Clone(needs), func(need string) bool {
			return slices.Contains(w.Offers, need)
		})
		if len(lacks) == 0 {
			return nil
		} else if fewest == nil || len(lacks) < len(fewest) {
			fewest = lacks
		}
	}
	return append([]string{needs[0]}, fewest...)
}
