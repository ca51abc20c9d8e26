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

const archiveFile = "archive.zip"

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

// Archive returns one archive.
func (ex *Exporter) Archive(ctx context.Context, id string) (*domain.Archive, error) {
	return ex.Store.Archive(ctx, id)
}

// contentKey changes whenever the archive of runs would.
func contentKey(campaign *domain.Campaign, runs []*domain.Run, withoutSource bool) (string, error) {
	hash := sha256.New()
	c := result.OrZero(campaign)
	fmt.Fprintln(hash, archive.FormatVersion, withoutSource, result.OrZero(c.BudgetTokens), result.OrZero(c.BudgetUSD))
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
