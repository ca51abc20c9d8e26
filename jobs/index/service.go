package index

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"assay/agentrun/setup"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/rag"
	"assay/rag/chunk"
)

// Service indexes and retrieves for tasks.
type Service struct {
	Library   *library.Library
	Retrieval Retrieval
	Jobs      *river.Client[pgx.Tx]
	Process   domain.Process
	// Progress tells of a download that a request has to wait for.
	Progress library.Progress
}

// Request says which tasks' files to index or search, and how.
type Request struct {
	Benchmark string
	Tasks     []string
	Setup     string
	Profile   string
}

func (s *Service) planIndex(ctx context.Context, req Request) (*taskSource, Args, error) {
	asked := setup.Get(cmp.Or(req.Setup, setup.DefaultRetrieval))
	args := Args{Benchmark: req.Benchmark, Chunker: chunk.Chunker(asked.Chunker)}
	if asked.Gives != setup.Retrieval {
		valid := strings.Join(setup.IDs(setup.Retrieval), ", ")
		return nil, args, domain.Refusef("setup", "the setup %.100q has no retrieval; valid: %s", req.Setup, valid)
	}
	var err error
	if _, args.Profile, err = s.Retrieval.Profile(req.Profile); err != nil {
		return nil, args, domain.Refuse("profile", err)
	}
	source, err := selectTasks(ctx, s.Library, req.Benchmark, req.Tasks, s.Progress)
	return source, args, err
}

// TaskHits is what a retrieval setup would give the agent for a task.
type TaskHits struct {
	TaskKey  string
	IndexKey string
	Context  string // The text that would be added to the prompt.
	rag.SearchResult
}

// Retrieve returns the work of retrieving for tasks, which provisions what it lacks, or a [domain.Refusal].
func (s *Service) Retrieve(
	ctx context.Context, req Request,
) (func(context.Context, library.Progress, func(TaskHits)) error, error) {
	source, args, err := s.planIndex(ctx, req)
	return func(ctx context.Context, progress library.Progress, each func(TaskHits)) error {
		for _, task := range source.tasks {
			ix, err := source.index(ctx, s.Retrieval.Engine, task.Repository, args, progress)
			if err != nil {
				return fmt.Errorf("%s: %w", task.Key, err)
			}
			found, err := ix.Retrieve(ctx, task.Instruction, s.Retrieval.Hits, progress)
			if err != nil {
				return fmt.Errorf("%s: %w", task.Key, err)
			}
			each(TaskHits{task.Key, ix.Key, rag.Render(found.Hits, s.Retrieval.Budget), found})
		}
		return nil
	}, err
}
