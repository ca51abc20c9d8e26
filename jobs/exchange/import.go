package exchange

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/jobs/store"
	"assay/jobs/submit"
)

// Importer takes in archives, which may be anybody's.
type Importer struct {
	Store     *store.Store
	Objects   *artifacts.Store
	Runtime   *sandbox.Runtime
	Planner   *plan.Planner
	Submitter *submit.Submitter
}

// Imported is what an archive has become here.
type Imported struct {
	ID          string
	Digest      string
	AlreadyHere bool // All its runs were here before, and none was changed.
	Runs        []*domain.Run
}

// withArchive calls use only with an archive that has passed every check.
func (im *Importer) withArchive(ctx context.Context, body io.Reader, use func(*archive.Archive) error) error {
	scratch, err := im.Runtime.TempDir("import")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	file, err := os.Create(filepath.Join(scratch, archiveFile))
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(file, io.LimitReader(body, archive.MaxZIPBytes+1))
	if err != nil {
		return fmt.Errorf("receive the archive: %w", err)
	}
	a, err := archive.Open(file, size)
	if err == nil {
		_, err = a.Check(ctx)
	}
	for i := 0; err == nil && i < len(a.Runs); i++ {
		err = checkRows(a, a.Runs[i])
	}
	if err != nil {
		return domain.Refuse("archive", err)
	}
	return use(a)
}

// checkRows makes sure that this release can read whatever an import stores.
func checkRows(a *archive.Archive, run archive.Run) error {
	var settings domain.Settings
	switch err := json.Unmarshal(run.Settings, &settings); {
	case settings.FormatVersion > domain.SettingsVersion:
		return fmt.Errorf("the run %s has settings of format version %d, from a newer Assay; upgrade Assay",
			run.ID, settings.FormatVersion)
	case err != nil:
		return fmt.Errorf("the settings of the run %s cannot be read: %w", run.ID, err)
	case settings.Request.Repeats == nil || settings.Request.TimeoutSeconds == nil ||
		!domain.RunStatus(run.Status).Final():
		return fmt.Errorf("the run %s lacks its repeats or its timeout, or has not ended", run.ID)
	}
	var trials, events int64
	return errors.Join(a.Trials(run.ID, func(t archive.Trial, _ *result.Trial) error {
		trials++
		if trials > domain.MaxTrials {
			return fmt.Errorf("the run has over %d trials, which is the limit", domain.MaxTrials)
		}
		return json.Unmarshal(t.Task, &domain.Task{})
	}), a.Events(run.ID, func(data json.RawMessage) error {
		var e domain.Event
		events++
		if json.Unmarshal(data, &e) != nil || e.ID != events {
			return errors.New("it is not the run's next event")
		}
		return nil
	}))
}

// Import restores an archive's runs, with their ids. It needs none of their
// plugins and runs nothing. A run that is here already is left as it is.
func (im *Importer) Import(ctx context.Context, body io.Reader) (out Imported, err error) {
	err = im.withArchive(ctx, body, func(a *archive.Archive) error {
		out.ID, out.Digest = a.ID(), a.Digest
		err := im.Store.Importing(ctx, func() error {
			missing, err := im.missingRuns(ctx, a)
			out.AlreadyHere = len(missing) == 0
			if err != nil {
				return err
			}
			return im.restore(ctx, a, missing)
		})
		for i := 0; err == nil && i < len(a.Runs); i++ {
			out.Runs = append(out.Runs, nil)
			out.Runs[i], err = im.Store.Run(ctx, a.Runs[i].ID)
		}
		return err
	})
	return out, err
}

// missingRuns refuses an archive that says something else about a run that is here.
func (im *Importer) missingRuns(ctx context.Context, a *archive.Archive) (missing []archive.Run, err error) {
	for _, run := range a.Runs {
		here, err := im.Store.ArchivedRun(ctx, run.ID)
		if errors.Is(err, store.ErrNotFound) {
			missing = append(missing, run)
			continue
		} else if err != nil {
			return nil, err
		}
		if run.Evidence == archive.Whole && here.Evidence != archive.Whole {
			return nil, domain.Conflict(fmt.Sprintf("the run %s is here without its evidence; "+
				"to restore that, run assay runs delete %[1]s and import again", run.ID))
		}
		var ours, theirs []string
		outcome := func(t *result.Trial) string { return fmt.Sprint(t.ID, t.Status, t.Try, archive.Verdicts(t)) }
		err = errors.Join(a.Trials(run.ID, func(_ archive.Trial, t *result.Trial) error {
			theirs = append(theirs, outcome(t))
			return nil
		}), im.Store.EachRecord(ctx, []string{run.ID}, func(_ int, record string) error {
			var t result.Trial
			err := json.Unmarshal([]byte(record), &t)
			ours = append(ours, outcome(&t))
			return err
		}))
		if err != nil {
			return nil, err
		} else if !slices.Equal(ours, theirs) {
			return nil, domain.Conflict(
				fmt.Sprintf("the run %s is here with other results than the archive's; nothing was imported", run.ID))
		}
	}
	return missing, nil
}

// restore stores the files first, since it is the rows that make a run appear.
func (im *Importer) restore(ctx context.Context, a *archive.Archive, runs []archive.Run) error {
	err := im.uploadEvidence(ctx, a, runs)
	if err == nil {
		err = im.Store.Import(ctx, a, runs)
	}
	if err == nil {
		return nil
	}
	// Classes 22 and 23 are values and keys that the database refuses.
	refused, ok := errors.AsType[*pgconn.PgError](err)
	if ok && (strings.HasPrefix(refused.Code, "22") || strings.HasPrefix(refused.Code, "23")) {
		err = domain.Refusef("archive", "its rows cannot be stored, and nothing was imported: %s. %.200s",
			refused.Message, refused.Detail)
	}
	ctx = context.WithoutCancel(ctx)
	for _, run := range runs {
		// A commit may have gone through though its answer was lost.
		if _, lookupErr := im.Store.Run(ctx, run.ID); errors.Is(lookupErr, store.ErrNotFound) {
			err = errors.Join(err, im.Objects.DeletePrefix(ctx, artifacts.RunPrefix(run.ID)))
		}
	}
	return err
}

func (im *Importer) uploadEvidence(ctx context.Context, a *archive.Archive, runs []archive.Run) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(3)
	for _, run := range runs {
		for _, file := range a.Evidence(run.ID) {
			if ctx.Err() == nil {
				group.Go(func() error { return im.unpack(ctx, a, file.Name, file.Size, file.Name) })
			}
		}
	}
	return group.Wait()
}

// unpack copies one of an archive's files to a key in the object store.
func (im *Importer) unpack(ctx context.Context, a *archive.Archive, name string, size int64, key string) error {
	return a.Stream(name, func(r io.Reader) error { return im.Objects.PutStream(ctx, key, r, size) })
}
