// Package exchange moves runs between deployments as archives: it exports them, imports them, and judges their
// patches again.
package exchange

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/library"
	"assay/jobs/providers"
	"assay/jobs/results"
	"assay/jobs/store"
)

// Exporter builds archives, as River jobs, and serves them.
type Exporter struct {
	Store    *store.Store
	Objects  *artifacts.Store
	Results  *results.Reader
	Evidence *evidence.Keeper
	Library  *library.Library
	// The keys and secrets are kept out of every archive.
	Providers providers.Providers
	Secrets   library.Secrets
	Jobs      *river.Client[pgx.Tx]
	Process   domain.Process
}

// Queue is served by schedulers, so that the work takes nothing from a trial's machine.
func Queue(p domain.Process) string { return "archive-" + p.Queue }

// Archive returns one archive.
func (ex *Exporter) Archive(ctx context.Context, id string) (*domain.Archive, error) {
	return ex.Store.Archive(ctx, id)
}

const archiveFile = "archive.zip"

// Args are the River job that builds an archive.
type Args struct {
	ArchiveID string `json:"archiveId"`
}

// Kind names the job to River.
func (Args) Kind() string { return "archive" }

// contentKey changes whenever the archive of runs would.
func contentKey(campaign *domain.Campaign, runs []*domain.Run, withoutSource bool) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, archive.FormatVersion, withoutSource, result.OrZero(result.OrZero(campaign).BudgetTokens),
		result.OrZero(result.OrZero(campaign).BudgetUSD))
	for _, run := range runs {
		if !run.Status.Final() {
			return "", domain.Conflict(fmt.Sprintf("the run %s is %s; let it end or stop it first, or export its CSV",
				run.ID, run.Status))
		}
		fmt.Fprintln(hash, run.ID, run.LastEvent, run.PrunedAt != nil)
	}
	if len(runs) == 0 {
		return "", domain.Conflict("the campaign has no run left")
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// Request queues the building of a run's or a campaign's archive,
// unless one with the same content is kept or under way.
func (ex *Exporter) Request(ctx context.Context, id string, withoutSource bool) (*domain.Archive, error) {
	campaign, runs, err := ex.Results.Subject(ctx, id)
	if err != nil {
		return nil, err
	}
	key, err := contentKey(campaign, runs, withoutSource)
	if err != nil {
		return nil, err
	}
	a := domain.Archive{
		ID: domain.NewID(), SubjectID: runs[0].ID, WithoutSource: withoutSource, Status: domain.ArchiveQueued,
	}
	if campaign != nil {
		a.SubjectID = campaign.ID
	}
	return ex.Store.RequestArchive(ctx, a, domain.RunIDs(runs), key, ex.Process.Queue, func(tx pgx.Tx) error {
		_, err := ex.Jobs.InsertTx(ctx, tx, Args{a.ID}, &river.InsertOpts{Queue: Queue(ex.Process)})
		return err
	})
}

// Open opens an archive that is ready.
func (ex *Exporter) Open(ctx context.Context, id string) (*domain.Archive, io.ReadCloser, error) {
	a, err := ex.Store.Archive(ctx, id)
	if err != nil {
		return nil, nil, err
	} else if a.Status != domain.ArchiveReady {
		return nil, nil, domain.Conflict(fmt.Sprintf("the archive is %s, not ready. %s", a.Status, a.Message))
	}
	body, err := ex.Objects.Get(ctx, artifacts.ArchivePrefix(a.ID), archiveFile)
	if errors.Is(err, os.ErrNotExist) {
		err = errors.Join(domain.Conflict("the archive is gone from the object store; ask for it again"),
			ex.Store.DeleteArchive(ctx, a.ID))
	}
	return a, body, err
}

// Work is the River job that builds an archive.
func (ex *Exporter) Work(ctx context.Context, job *river.Job[Args]) error {
	id := job.Args.ArchiveID
	key, err := ex.Store.ClaimArchive(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil // deleted with its run, or River has run the job twice
	} else if err != nil {
		return err
	}
	a, err := ex.Store.Archive(ctx, id)
	if err != nil {
		return err
	}
	building, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { ex.renewArchive(building, *a, stop) })
	built, err := ex.buildArchive(building, *a, key)
	stop()
	renewing.Wait()
	built.Status = domain.ArchiveReady
	if ctx.Err() != nil {
		built.Status, built.Message = domain.ArchiveFailed, "its worker was shut down; ask for it again"
	} else if err != nil {
		built.Status, built.Message = domain.ArchiveFailed, err.Error()
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := ex.Store.SaveArchive(ctx, built); errors.Is(err, store.ErrNotFound) {
		return ex.Evidence.DeleteArchives(ctx, []*domain.Archive{a})
	} else if err != nil || built.Status != domain.ArchiveReady {
		return err
	}
	old, err := ex.Store.SupersededArchives(ctx, built, key)
	return errors.Join(err, ex.Evidence.DeleteArchives(ctx, old))
}

// renewArchive shows that an archive is being built, and calls stop if it has been deleted.
func (ex *Exporter) renewArchive(ctx context.Context, a domain.Archive, stop func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(5 * time.Second):
		}
		// If it were cancelled halfway, it could still be written after the result.
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		if errors.Is(ex.Store.SaveArchive(attempt, a), store.ErrNotFound) {
			stop()
		}
		cancel()
	}
}
