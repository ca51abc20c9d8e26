// Package jobs puts together the packages under it, and starts and ends them in one process.
//
// [plan] refuses what cannot work and freezes the rest, and [submit] stores it. The [scheduler] admits a trial when a
// slot is free, by giving it a lease. The River jobs of [worker] then pass the lease along.
package jobs

import (
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"assay/artifacts"
	"assay/jobs/campaign"
	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/exchange"
	"assay/jobs/index"
	"assay/jobs/library"
	"assay/jobs/plan"
	"assay/jobs/providers"
	"assay/jobs/results"
	"assay/jobs/scheduler"
	"assay/jobs/settings"
	"assay/jobs/store"
	"assay/jobs/submit"
	"assay/jobs/viewer"
	"assay/jobs/worker"
)

// MaxConcurrency bounds [Options.Concurrency].
const MaxConcurrency = 256

// Options configure a [Service].
type Options struct {
	Store     *store.Store
	Objects   *artifacts.Store
	Library   *library.Library
	Providers providers.Providers
	Ollama    *providers.Ollama
	Retrieval index.Retrieval
	Secrets   library.Secrets
	Limits    domain.Limits
	// Timeout is an agent's time, for a run that names none.
	Timeout time.Duration
	// RetentionBytes caps the stored evidence, unless it is 0.
	RetentionBytes int64
	// Concurrency is how many trials may run at once, across all processes.
	Concurrency int
	// Drain is how long a trial's job may go on once the process is told to end.
	Drain time.Duration
	Roles []domain.Role
	// Private makes this process work only on the runs submitted to it, and no
	// other process work on those.
	Private bool
	// Version is recorded with each trial. Build tells one binary from another.
	Version, Build string
	Log            *slog.Logger
	// Progress tells of a download that a submission has to wait for.
	Progress library.Progress
}

// Service has the parts. They take requests at once; [Service.Start] and [Service.Run] do the work.
type Service struct {
	Campaigns *campaign.Service
	Evidence  *evidence.Keeper
	Exporter  *exchange.Exporter
	Importer  *exchange.Importer
	Indexes   *index.Service
	Local     *providers.Local
	Planner   *plan.Planner
	Results   *results.Reader
	Scheduler *scheduler.Scheduler
	Settings  *settings.Service
	Submitter *submit.Submitter
	Viewer    *viewer.Viewer

	opts     Options
	process  domain.Process
	worker   *worker.Worker
	river    *river.Client[pgx.Tx]
	draining atomic.Bool
}

// New connects the parts, and starts none.
func New(o Options) (*Service, error) {
	process := domain.Process{
		ID: strings.ReplaceAll(domain.NewID(), "-", ""), Queue: domain.SharedQueue, Roles: o.Roles, Version: o.Version,
	}
	if o.Private {
		process.Queue = process.ID
	}
	workers := river.NewWorkers()
	jobs, err := newRiver(o, process, workers)
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}

	s := &Service{opts: o, process: process, river: jobs}
	s.Results = &results.Reader{Store: o.Store}
	s.Evidence = &evidence.Keeper{Store: o.Store, Objects: o.Objects, Log: o.Log}
	s.Local = &providers.Local{Providers: o.Providers, Ollama: o.Ollama, Process: process, Progress: o.Progress}
	s.Scheduler = &scheduler.Scheduler{
		Store: o.Store, Jobs: jobs, Process: process, Concurrency: max(1, o.Concurrency), Log: o.Log,
	}
	s.Settings = &settings.Service{
		Store: o.Store, Library: o.Library, Evidence: s.Evidence, Progress: o.Progress,
		Defaults: settings.Preferences{
			TimeoutSeconds: int(math.Ceil(o.Timeout.Seconds())), Repeats: 1, RetentionBytes: o.RetentionBytes,
		},
	}
	s.Indexes = &index.Service{
		Library: o.Library, Retrieval: o.Retrieval, Jobs: jobs, Process: process, Progress: o.Progress,
	}
	s.Planner = &plan.Planner{
		Store: o.Store, Library: o.Library, Settings: s.Settings, Providers: o.Providers, Local: s.Local,
		Retrieval: o.Retrieval, Secrets: o.Secrets, Limits: o.Limits, Process: process, Progress: o.Progress,
	}
	s.Submitter = &submit.Submitter{
		Planner: s.Planner, Store: o.Store, Objects: o.Objects, Evidence: s.Evidence, Scheduler: s.Scheduler,
		Isolation: o.Library.Runtime.Isolation(), Log: o.Log,
	}
	s.Campaigns = &campaign.Service{
		Store: o.Store, Planner: s.Planner, Scheduler: s.Scheduler, Evidence: s.Evidence, Log: o.Log,
	}
	s.Exporter = &exchange.Exporter{
		Store: o.Store, Objects: o.Objects, Results: s.Results, Evidence: s.Evidence, Library: o.Library,
		Providers: o.Providers, Secrets: o.Secrets, Jobs: jobs, Process: process,
	}
	s.Importer = &exchange.Importer{
		Store: o.Store, Objects: o.Objects, Runtime: o.Library.Runtime, Planner: s.Planner, Submitter: s.Submitter,
	}
	s.Viewer = &viewer.Viewer{
		Store: o.Store, Objects: o.Objects, Evidence: s.Evidence, Scheduler: s.Scheduler, Library: o.Library,
		MaxPatchBytes: o.Limits.PatchBytes, Progress: o.Progress,
	}
	s.worker = &worker.Worker{
		Store: o.Store, Objects: o.Objects, Evidence: s.Evidence, Scheduler: s.Scheduler, Library: o.Library,
		Providers: o.Providers, Local: s.Local, Engine: o.Retrieval.Engine, Secrets: o.Secrets,
		Version: o.Version, Build: o.Build, Log: o.Log,
	}
	river.AddWorker(workers, river.WorkFunc(s.worker.Work))
	river.AddWorker(workers, river.WorkFunc(s.Indexes.Work))
	river.AddWorker(workers, river.WorkFunc(s.Exporter.Work))
	return s, nil
}
