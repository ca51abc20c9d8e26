package worker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// reports is what a job has yet to tell those who follow its run.
type reports struct {
	mu sync.Mutex
	// storing is nil while all is stored, and is closed when that is so again.
	storing chan struct{}
	// record is a copy, since the job goes on changing its own. It is nil if there is no news.
	record []byte
	events []domain.Event
}

// progress returns a function that tells the log, and those who follow the run, what the job is doing.
func (j *job) progress(ctx context.Context) library.Progress {
	return func(text string) {
		j.log.InfoContext(ctx, text)
		j.report(ctx, domain.Event{Type: domain.EventProgress, Message: text})
	}
}

// report has the record so far stored, with events, in order and while the
// work goes on. Losing a report loses nothing: the phase's commit holds the same.
func (j *job) report(ctx context.Context, events ...domain.Event) {
	r := &j.reports
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record, _ = json.Marshal(j.record) // the commit says if that cannot be done
	r.events = append(r.events, events...)
	if r.storing != nil {
		return
	}
	r.storing = make(chan struct{})
	go func() {
		for record, events := r.take(); record != nil; record, events = r.take() {
			err := j.storeReport(context.WithoutCancel(ctx), record, events)
			if err != nil && !errors.Is(err, store.ErrLeaseLost) {
				j.log.WarnContext(ctx, "progress was not stored", "error", err)
			}
		}
	}()
}

// wait returns when the reports so far are stored, or lost.
func (r *reports) wait() {
	r.mu.Lock()
	storing := r.storing
	r.mu.Unlock()
	if storing != nil {
		<-storing
	}
}

func (r *reports) take() (record []byte, events []domain.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	record, events = r.record, r.events
	r.record, r.events = nil, nil
	if record == nil {
		close(r.storing)
		r.storing = nil
	}
	return record, events
}

func (j *job) storeReport(ctx context.Context, data []byte, events []domain.Event) error {
	var record result.Trial
	if err := json.Unmarshal(data, &record); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, domain.LeaseTime)
	defer cancel()
	progress := lifecycle.Progress{Job: lifecycle.Job{Epoch: j.trial.Epoch, Record: record}, Events: events}
	return j.Scheduler.Send(ctx, j.run.ID, j.trial.ID, progress)
}
