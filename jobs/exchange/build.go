package exchange

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/plugins/sdk"
)

// Args are the River job that builds an archive.
type Args struct {
	ArchiveID string `json:"archiveId"`
}

// Kind names the job to River.
func (Args) Kind() string { return "archive" }

// Queue is served by schedulers, so that the work takes nothing from a trial's machine.
func Queue(p domain.Process) string { return "archive-" + p.Queue }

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

func (ex *Exporter) buildArchive(ctx context.Context, a domain.Archive, key string) (domain.Archive, error) {
	source, err := ex.archiveSource(ctx, a, key)
	if err != nil {
		return a, err
	}
	for _, run := range source.Runs {
		if err := ex.Evidence.Unpark(ctx, artifacts.RunPrefix(run.ID)); err != nil {
			return a, err
		}
	}
	scratch, err := ex.Library.Runtime.TempDir("archive")
	if err != nil {
		return a, err
	}
	defer os.RemoveAll(scratch)
	file, err := os.Create(filepath.Join(scratch, archiveFile))
	if err != nil {
		return a, err
	}
	defer file.Close()
	home, _ := os.UserHomeDir() // without one, there is none to hide
	out := bufio.NewWriterSize(file, 1<<20)
	digest, err := archive.Write(out, source, archive.Options{
		WithoutSource: a.WithoutSource, Scratch: scratch, Secrets: ex.secretValues(),
		HostPaths: []string{filepath.Dir(ex.Library.Tools.Dir), home},
	})
	if err == nil {
		err = out.Flush()
	}
	if err == nil {
		_, err = ex.archiveSource(ctx, a, key)
	}
	if err != nil {
		return a, err
	}
	size, _ := file.Seek(0, io.SeekEnd) // a file of ours can seek
	stored, err := ex.Objects.Put(ctx, artifacts.ArchivePrefix(a.ID), archiveFile, io.NewSectionReader(file, 0, size))
	if err == nil {
		a.Digest, a.SHA256, a.Size = &digest, &stored.SHA256, &stored.Size
	}
	for _, run := range source.Runs {
		if run.Evidence != archive.Whole && !a.WithoutSource {
			lack := fmt.Sprintf("The evidence of the run %s was %s.", run.ID, run.Evidence)
			a.Message = strings.TrimSpace(a.Message + " " + lack)
		}
	}
	return a, err
}

// archiveSource fails if the runs are no longer what they were at the request.
func (ex *Exporter) archiveSource(ctx context.Context, a domain.Archive, key string) (archive.Source, error) {
	source := archive.Source{
		Imported: map[string]bool{},
		Trials: func(id string, each func(archive.Trial) error) error {
			return ex.Store.ArchivedTrials(ctx, id, each)
		},
		Events: func(id string, each func(json.RawMessage) error) error {
			return ex.Store.ArchivedEvents(ctx, id, each)
		},
		Open: func(prefix, name string) (io.ReadCloser, error) { return ex.Objects.Get(ctx, prefix, name) },
	}
	campaign, runs, err := ex.Results.Subject(ctx, a.SubjectID)
	if err != nil {
		return source, err
	}
	if now, _ := contentKey(campaign, runs, a.WithoutSource); now != key {
		return source, errors.New("a run changed while its archive was being built; ask for it again")
	}
	for _, run := range runs {
		row, err := ex.Store.ArchivedRun(ctx, run.ID)
		if err != nil {
			return source, err
		}
		source.Runs, source.Imported[run.ID] = append(source.Runs, *row), run.Imported
	}
	if campaign != nil {
		source.Imported[campaign.ID] = runs[0].Imported
		source.Campaign, err = ex.Store.ArchivedCampaign(ctx, campaign.ID)
	}
	return source, err
}

var secretName = regexp.MustCompile(`(^|_)(KEY|TOKEN|SECRET|PASSWORD)$`)

// secretValues are the providers' keys, the agents' secrets, and the variables that are named like one.
func (ex *Exporter) secretValues() (values []string) {
	for _, p := range ex.Providers {
		values = append(values, p.Key)
	}
	for _, p := range ex.Library.Catalog.All() {
		if p.Kind == sdk.KindAgent && p.Agent != nil {
			for _, name := range p.Agent.Secrets {
				values = append(values, ex.Secrets[name])
			}
		}
	}
	for name, value := range ex.Library.Env {
		// A short one, such as "password" or "postgres", is a word that honest patches have too.
		if secretName.MatchString(name) && len(value) >= 16 {
			values = append(values, value)
		}
	}
	return values
}
