package index

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"assay/jobs/domain"
	"assay/rag"
	"assay/rag/chunk"
	"assay/rag/models"
)

// buildTimeout is how long a request waits for its index job.
const buildTimeout = 15 * time.Minute

// Args are the River job that builds an index outside any run.
type Args struct {
	Benchmark string         `json:"benchmark"`
	TaskKey   string         `json:"taskKey"`
	Chunker   chunk.Chunker  `json:"chunker"`
	Profile   models.Profile `json:"profile"`
}

// Kind names the job to River.
func (Args) Kind() string { return "build_index" }

// Queue is apart from the trials' own, so that neither waits for the other's turn.
func Queue(p domain.Process) string { return "build-index-" + p.Queue }

// Work is the River job that builds an index.
func (s *Service) Work(ctx context.Context, job *river.Job[Args]) error {
	source, err := selectTasks(ctx, s.Library, job.Args.Benchmark, []string{job.Args.TaskKey}, s.Progress)
	if err != nil {
		return err
	}
	ix, err := source.index(ctx, s.Retrieval.Engine, source.tasks[0].Repository, job.Args, s.Progress)
	if err != nil {
		return err
	}
	return river.RecordOutput(ctx, ix.Key)
}

// Create has a worker index the one repository of some tasks, and waits for it. If ctx ends, so does the job.
func (s *Service) Create(ctx context.Context, req Request) (rag.IndexInfo, error) {
	source, args, err := s.planIndex(ctx, req)
	if err != nil {
		return rag.IndexInfo{}, err
	}
	if n := len(source.repositories()); n != 1 {
		return rag.IndexInfo{}, domain.Refusef("tasks",
			"an index is of one repository state, and these tasks have %d; name one task", n)
	}
	if err := s.Retrieval.Engine.Models.Require(args.Profile); err != nil {
		return rag.IndexInfo{}, domain.Refuse("profile", err)
	}
	args.TaskKey = source.tasks[0].Key
	inserted, err := s.Jobs.Insert(ctx, args, &river.InsertOpts{Queue: Queue(s.Process)})
	if err != nil {
		return rag.IndexInfo{}, fmt.Errorf("queue the index job: %w", err)
	}
	key, err := s.awaitIndex(ctx, inserted.Job.ID)
	if err != nil {
		return rag.IndexInfo{}, err
	}
	return s.Retrieval.Engine.Info(ctx, key)
}

func (s *Service) awaitIndex(ctx context.Context, id int64) (key string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, buildTimeout,
		fmt.Errorf("no worker with the role %s built the index within %s", domain.RoleAgent, buildTimeout))
	defer cancel()
	for ctx.Err() == nil {
		switch job, err := s.Jobs.JobGet(ctx, id); {
		case err != nil && ctx.Err() == nil:
			return "", err
		case err != nil:
		case job.State == rivertype.JobStateCompleted:
			err = json.Unmarshal(job.Output(), &key)
			return key, err
		case job.FinalizedAt != nil && len(job.Errors) > 0:
			return "", domain.Refuse("tasks", errors.New(job.Errors[0].Error))
		}
		time.Sleep(100 * time.Millisecond)
	}
	_, err = s.Jobs.JobCancel(context.WithoutCancel(ctx), id)
	return "", errors.Join(context.Cause(ctx), err)
}
