package scheduler

import (
	"context"
	"slices"
	"strings"

	"assay/jobs/domain"
	"assay/jobs/store"
)

const waitingFor = "Waiting for a worker with "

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
		message := waitingFor + "the role " + strings.Join(lacks, " and ") + "."
		if lacks == nil || message == run.Message || run.StopRequested {
			continue
		}
		err := s.Store.Update(ctx, run.ID, func(tx *store.Tx) error {
			if tx.Run.LastEvent == run.LastEvent {
				tx.Run.Message = message
				tx.Emit(domain.Event{Type: domain.EventProgress, Message: message})
			}
			return nil
		})
		if err != nil {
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
