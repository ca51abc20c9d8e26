package evidence

import (
	"context"
	"errors"

	"assay/artifacts"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// DeleteRun removes an ended run and its evidence.
func (k *Keeper) DeleteRun(ctx context.Context, id string) error {
	run, err := k.Store.Run(ctx, id)
	if err != nil {
		return err
	} else if err := run.RequireEnded(); err != nil {
		return err
	}
	archives, err := k.Store.ArchivesOf(ctx, run.ID)
	if err := errors.Join(err, k.DeleteArchives(ctx, archives)); err != nil {
		return err
	}
	// Objects first: if that fails, the run is still there, with its parked files, to delete again.
	if err := k.Objects.DeletePrefix(ctx, artifacts.RunPrefix(run.ID)); err != nil {
		return err
	}
	err = k.Store.Update(ctx, id, func(tx *store.Tx) error {
		tx.Delete()
		return tx.LeaveCampaign(ctx)
	})
	if err != nil {
		return err
	}
	// A parked file may have been uploaded meanwhile. One that lands later is removed by its uploader.
	if err := k.Objects.DeletePrefix(ctx, artifacts.RunPrefix(run.ID)); err != nil {
		k.Log.WarnContext(ctx, "a file of a deleted run may be left in the object store", "run", run.ID, "error", err)
	}
	if run.CampaignID == nil {
		return nil
	}
	return k.Store.DeleteEmptyCampaign(ctx, *run.CampaignID)
}

// DeleteArchives removes archives, the files before the rows.
func (k *Keeper) DeleteArchives(ctx context.Context, archives []*domain.Archive) error {
	for _, a := range archives {
		if err := k.Objects.DeletePrefix(ctx, artifacts.ArchivePrefix(a.ID)); err != nil {
			return err
		}
		if err := k.Store.DeleteArchive(ctx, a.ID); err != nil {
			return err
		}
	}
	return nil
}
