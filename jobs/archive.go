package jobs

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/plugins/sdk"
)

const archiveFile = "archive.zip"

// archiveArgs are the River job that builds an archive.
type archiveArgs struct {
	ArchiveID string `json:"archiveId"`
}

func (archiveArgs) Kind() string { return "archive" }

func (s *Service) archiveQueue() string { return "archive-" + s.queue }

// addArchiveJobs gives the work to schedulers, so that it takes nothing from a trial's machine.
func (s *Service) addArchiveJobs(config *river.Config) {
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[archiveArgs]) error {
		return s.workOnArchive(ctx, job.Args.ArchiveID)
	}))
	if slices.Contains(s.Roles, RoleScheduler) {
		config.Queues[s.archiveQueue()] = river.QueueConfig{MaxWorkers: 2}
	}
}

// contentKey changes whenever the archive of runs would.
func contentKey(campaign *domain.Campaign, runs []*domain.Run, withoutSource bool) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, archive.FormatVersion, withoutSource, result.OrZero(result.OrZero(campaign).BudgetTokens),
		result.OrZero(result.OrZero(campaign).BudgetUSD))
	for _, run := range runs {
		if !run.Status.Final() {
			return "", conflict(fmt.Sprintf("the run %s is %s; let it end or stop it first, or export its CSV",
				run.ID, run.Status))
		}
		fmt.Fprintln(hash, run.ID, run.LastEvent, run.PrunedAt != nil)
	}
	if len(runs) == 0 {
		return "", conflict("the campaign has no run left")
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// RequestArchive queues the building of a run's or a campaign's archive,
// unless one with the same content is kept or under way.
func (s *Service) RequestArchive(ctx context.Context, id string, withoutSource bool) (*domain.Archive, error) {
	campaign, runs, err := s.subject(ctx, id)
	if err != nil {
		return nil, err
	}
	key, err := contentKey(campaign, runs, withoutSource)
	if err != nil {
		return nil, err
	}
	a := domain.Archive{ID: newID(), SubjectID: runs[0].ID, WithoutSource: withoutSource, Status: domain.ArchiveQueued}
	if campaign != nil {
		a.SubjectID = campaign.ID
	}
	return s.Store.RequestArchive(ctx, a, idsOf(runs), key, s.queue, func(tx pgx.Tx) error {
		_, err := s.river.InsertTx(ctx, tx, archiveArgs{a.ID}, &river.InsertOpts{Queue: s.archiveQueue()})
		return err
	})
}

// OpenArchive opens an archive that is ready.
func (s *Service) OpenArchive(ctx context.Context, id string) (*domain.Archive, io.ReadCloser, error) {
	a, err := s.Store.Archive(ctx, id)
	if err != nil {
		return nil, nil, err
	} else if a.Status != domain.ArchiveReady {
		return nil, nil, conflict(fmt.Sprintf("the archive is %s, not ready. %s", a.Status, a.Message))
	}
	body, err := s.Objects.Get(ctx, artifacts.ArchivePrefix(a.ID), archiveFile)
	if errors.Is(err, os.ErrNotExist) {
		err = errors.Join(conflict("the archive is gone from the object store; ask for it again"),
			s.Store.DeleteArchive(ctx, a.ID))
	}
	return a, body, err
}

func (s *Service) workOnArchive(ctx context.Context, id string) error {
	key, err := s.Store.ClaimArchive(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil // deleted with its run, or River has run the job twice
	} else if err != nil {
		return err
	}
	a, err := s.Store.Archive(ctx, id)
	if err != nil {
		return err
	}
	building, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { s.renewArchive(building, *a, stop) })
	built, err := s.buildArchive(building, *a, key)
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
	if err := s.Store.SaveArchive(ctx, built); errors.Is(err, store.ErrNotFound) {
		return s.deleteArchives(ctx, []*domain.Archive{a})
	} else if err != nil || built.Status != domain.ArchiveReady {
		return err
	}
	old, err := s.Store.SupersededArchives(ctx, built, key)
	return errors.Join(err, s.deleteArchives(ctx, old))
}

// renewArchive shows that an archive is being built, and calls stop if it has been deleted.
func (s *Service) renewArchive(ctx context.Context, a domain.Archive, stop func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(5 * time.Second):
		}
		// If it were cancelled halfway, it could still be written after the result.
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		if errors.Is(s.Store.SaveArchive(attempt, a), store.ErrNotFound) {
			stop()
		}
		cancel()
	}
}

func (s *Service) buildArchive(ctx context.Context, a domain.Archive, key string) (domain.Archive, error) {
	source, err := s.archiveSource(ctx, a, key)
	if err != nil {
		return a, err
	}
	for _, run := range source.Runs {
		if err := s.unpark(ctx, artifacts.RunPrefix(run.ID)); err != nil {
			return a, err
		}
	}
	scratch, err := s.Library.Runtime.TempDir("archive")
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
		WithoutSource: a.WithoutSource, Scratch: scratch, Secrets: s.secretValues(), HostPaths: []string{
			filepath.Dir(s.Library.Tools.Dir), home,
		},
	})
	if err == nil {
		err = out.Flush()
	}
	if err == nil {
		_, err = s.archiveSource(ctx, a, key)
	}
	if err != nil {
		return a, err
	}
	stored, err := s.Objects.Put(ctx, artifacts.ArchivePrefix(a.ID), archiveFile,
		io.NewSectionReader(file, 0, fileSize(file)))
	if err == nil {
		a.Digest, a.SHA256, a.Size = &digest, &stored.SHA256, &stored.Size
	}
	for _, run := range source.Runs {
		if run.Evidence != archive.Whole && !a.WithoutSource {
			a.Message = strings.TrimSpace(fmt.Sprintf("%s The evidence of the run %s was %s.", a.Message, run.ID,
				run.Evidence))
		}
	}
	return a, err
}

func fileSize(f *os.File) int64 {
	size, _ := f.Seek(0, io.SeekEnd) // a file of ours can seek
	return size
}

// archiveSource fails if the runs are no longer what they were at the request.
func (s *Service) archiveSource(ctx context.Context, a domain.Archive, key string) (archive.Source, error) {
	source := archive.Source{
		Imported: map[string]bool{},
		Trials: func(id string, each func(archive.Trial) error) error {
			return s.Store.ArchivedTrials(ctx, id, each)
		},
		Events: func(id string, each func(json.RawMessage) error) error {
			return s.Store.ArchivedEvents(ctx, id, each)
		},
		Open: func(prefix, name string) (io.ReadCloser, error) { return s.Objects.Get(ctx, prefix, name) },
	}
	campaign, runs, err := s.subject(ctx, a.SubjectID)
	if err != nil {
		return source, err
	}
	if now, _ := contentKey(campaign, runs, a.WithoutSource); now != key {
		return source, errors.New("a run changed while its archive was being built; ask for it again")
	}
	for _, run := range runs {
		row, err := s.Store.ArchivedRun(ctx, run.ID)
		if err != nil {
			return source, err
		}
		source.Runs, source.Imported[run.ID] = append(source.Runs, *row), run.Imported
	}
	if campaign != nil {
		source.Imported[campaign.ID] = runs[0].Imported
		source.Campaign, err = s.Store.ArchivedCampaign(ctx, campaign.ID)
	}
	return source, err
}

var secretName = regexp.MustCompile(`(^|_)(KEY|TOKEN|SECRET|PASSWORD)$`)

// secretValues are the providers' keys, the agents' secrets, and the variables that are named like one.
func (s *Service) secretValues() (values []string) {
	for _, p := range s.Providers {
		values = append(values, p.Key)
	}
	for _, p := range s.Library.Catalog.All() {
		if p.Kind == sdk.KindAgent && p.Agent != nil {
			for _, name := range p.Agent.Secrets {
				values = append(values, s.Secrets[name])
			}
		}
	}
	for name, value := range s.Library.Env {
		// A short one, such as "password" or "postgres", is a word that honest patches have too.
		if secretName.MatchString(name) && len(value) >= 16 {
			values = append(values, value)
		}
	}
	return values
}

// forgetArchives removes every archive that holds a run.
func (s *Service) forgetArchives(ctx context.Context, run *domain.Run) error {
	archives, err := s.Store.ArchivesOf(ctx, run.ID)
	return errors.Join(err, s.deleteArchives(ctx, archives))
}

func (s *Service) deleteArchives(ctx context.Context, archives []*domain.Archive) error {
	for _, a := range archives {
		if err := s.Objects.DeletePrefix(ctx, artifacts.ArchivePrefix(a.ID)); err != nil {
			return err
		}
		if err := s.Store.DeleteArchive(ctx, a.ID); err != nil {
			return err
		}
	}
	return nil
}
