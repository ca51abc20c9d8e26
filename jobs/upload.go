package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/jobs/store"
)

// parkAfter is how long a finished agent's work stays on one worker's disk alone, if the object store hangs.
const parkAfter = 20 * time.Second

// upload stores the phase's files. An agent's finished work would have to be
// paid for again, so if the object store refuses that, the database keeps it
// for the evaluation, which any worker can take up.
func (j *job) upload(held, wanted context.Context, paid bool) error {
	if !paid {
		return persist(held, func() error {
			stored, err := j.Objects.PutDir(held, j.record.ArtifactPrefix, j.outDir)
			j.record.AddArtifacts(stored...)
			return err
		})
	}
	return j.insist(held, wanted, func() error {
		if !j.record.Status.Final() {
			first, cancel := context.WithTimeout(held, parkAfter)
			defer cancel()
			if j.putAll(first, j.record, j.outDir) == nil || j.Store.Park(held, j.trial, os.DirFS(j.outDir)) == nil {
				return nil
			}
		}
		return j.putAll(held, j.record, j.outDir)
	})
}

// unpark brings to the object store what the agent's worker left in the database.
func (j *job) unpark(ctx context.Context) error {
	err := j.withParked(ctx, j.trial, func(dir string) error {
		return j.insist(ctx, ctx, func() error { return j.putAll(ctx, j.record, dir) })
	})
	if err != nil {
		return err
	} else if _, stored := j.record.Artifact(result.PatchFile); !stored {
		return errors.New("the agent's patch is not in the object store yet")
	}
	return j.fenced(ctx, func(ctx context.Context, tx *store.Tx, t *store.Trial) error {
		if err := tx.DropParked(ctx, t); err != nil {
			return err
		}
		return tx.Save(ctx, t)
	})
}

// unparkEnded is unpark for the trials that were stopped or skipped first.
func (s *Service) unparkEnded(ctx context.Context) error {
	trials, err := s.Store.EndedWithParked(ctx)
	for i := 0; i < len(trials) && err == nil; i++ {
		was := trials[i]
		if err := s.withParked(ctx, was, func(dir string) error { return s.putAll(ctx, &was.Record, dir) }); err != nil {
			return err
		}
		err = s.Store.Update(ctx, was.RunID, func(tx *store.Tx) error {
			t, err := tx.Trial(ctx, was.ID)
			if err != nil || t.Epoch != was.Epoch {
				return err // it was resumed, and its evaluation does this
			}
			if err := tx.DropParked(ctx, t); err != nil {
				return err
			}
			t.Record.AddArtifacts(was.Record.Artifacts...)
			tx.Emit(store.Event{Type: store.EventProgress, TrialID: t.ID, TaskKey: t.Record.TaskKey, Message: "the evidence is stored"})
			return tx.Save(ctx, t)
		})
	}
	return err
}

func (s *Service) withParked(ctx context.Context, t *store.Trial, use func(dir string) error) error {
	dir, err := s.Library.Runtime.TempDir("parked")
	if err != nil {
		return err
	}
	defer sandbox.RemoveAll(dir) //nolint:errcheck // the runtime sweeps what is left
	if err := s.Store.Parked(ctx, t, dir); err != nil {
		return err
	}
	return use(dir)
}

// putAll adds a folder's files to a record only if all of them arrive.
func (s *Service) putAll(ctx context.Context, r *result.Trial, dir string) error {
	stored, err := s.Objects.PutDir(ctx, r.ArtifactPrefix, dir)
	if err == nil {
		r.AddArtifacts(stored...)
	}
	return err
}

// insist tries until it works or someone ends the trial. The trial keeps its
// slot meanwhile, so no further agent starts on work that cannot be stored.
func (j *job) insist(held, wanted context.Context, save func() error) error {
	err := save()
	if err != nil && held.Err() == nil {
		j.progress(held)(fmt.Sprintf("the evidence cannot be stored yet, and is kept until it can: %v", err))
	}
	for err != nil && held.Err() == nil {
		if err = persist(held, save); wanted.Err() != nil {
			break
		}
	}
	return err
}

func (j *job) storeResult(ctx context.Context) error {
	data, err := json.MarshalIndent(j.record, "", "  ")
	if err != nil {
		return err
	}
	a, err := j.Objects.Put(ctx, j.record.ArtifactPrefix, result.ResultFile, bytes.NewReader(append(data, '\n')))
	if err == nil {
		j.record.AddArtifacts(a)
	}
	return err
}
