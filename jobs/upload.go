package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/jobs/store"
)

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
		err := j.putAll(held, j.outDir)
		if err != nil && !j.record.Status.Final() && j.Store.Park(held, j.trial, os.DirFS(j.outDir)) == nil {
			return nil
		}
		return err
	})
}

// unpark brings to the object store what the agent's worker left in the database.
func (j *job) unpark(ctx context.Context) error {
	dir, err := j.Library.Runtime.TempDir("parked")
	if err != nil {
		return err
	}
	defer sandbox.RemoveAll(dir) //nolint:errcheck // the runtime sweeps what is left
	if err := j.Store.Parked(ctx, j.trial, dir); err != nil {
		return err
	}
	if err := j.insist(ctx, ctx, func() error { return j.putAll(ctx, dir) }); err != nil {
		return err
	}
	return j.fenced(ctx, func(ctx context.Context, tx *store.Tx, t *store.Trial) error {
		if err := tx.DropParked(ctx, t); err != nil {
			return err
		}
		return tx.Save(ctx, t)
	})
}

// putAll adds a folder's files to the record only if all of them arrive.
func (j *job) putAll(ctx context.Context, dir string) error {
	stored, err := j.Objects.PutDir(ctx, j.record.ArtifactPrefix, dir)
	if err == nil {
		j.record.AddArtifacts(stored...)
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
