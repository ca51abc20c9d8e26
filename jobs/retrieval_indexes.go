package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"assay/agentrun/setup"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
	"assay/rag"
	"assay/rag/chunk"
	"assay/rag/models"
)

// buildPatience is how long a request waits for its index job.
const buildPatience = 15 * time.Minute

// taskSource is some of a benchmark's tasks, and a way to their files that installs no environment.
type taskSource struct {
	library   *library.Library
	benchmark *plugins.Plugin
	set       sdk.TaskSet
	tasks     []sdk.Task
}

func selectTasks(
	ctx context.Context, l *library.Library, benchmark string, globs []string, progress library.Progress,
) (*taskSource, error) {
	t := &taskSource{library: l}
	var err error
	if t.benchmark, err = l.Catalog.Get(sdk.KindBenchmark, benchmark); err == nil {
		t.set, err = l.Tasks(ctx, t.benchmark, progress)
	}
	if err != nil {
		return nil, &Refusal{"benchmark", err}
	}
	if t.tasks, err = library.Select(t.set, globs); err != nil {
		return nil, &Refusal{"tasks", err}
	}
	return t, nil
}

func (t *taskSource) repositories() (names []string) {
	for _, task := range t.tasks {
		names = append(names, task.Repository)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *taskSource) files(ctx context.Context, name string, progress library.Progress) (rag.Source, error) {
	repo := library.Repository{Benchmark: t.benchmark, Name: name, Repository: t.set.Repositories[name]}
	data, err := t.library.Data(ctx, repo, progress)
	if err != nil {
		return rag.Source{}, err
	}
	snapshot, err := t.library.Snapshot(ctx, repo, data.Tree, progress)
	if err != nil {
		return rag.Source{}, err
	}
	return rag.Source{Name: repo.Pin(), Tree: data.Tree, Dir: snapshot.Files()}, nil
}

// IndexRequest says which tasks' files to index or search, and how.
type IndexRequest struct {
	Benchmark string   `json:"benchmark" maxLength:"200"`
	Tasks     []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task."`
	Setup     string   `json:"setup,omitempty" maxLength:"200" doc:"s2_rag_naive or, by default, s2_rag_ast."`
	Profile   string   `json:"profile,omitempty" maxLength:"200" doc:"The default is in config.yaml."`
}

// indexArgs are the River job that builds an index outside any run.
type indexArgs struct {
	Benchmark string         `json:"benchmark"`
	TaskKey   string         `json:"taskKey"`
	Chunker   chunk.Chunker  `json:"chunker"`
	Profile   models.Profile `json:"profile"`
}

func (indexArgs) Kind() string { return "build_index" }

func (s *Service) planIndex(ctx context.Context, req IndexRequest) (*taskSource, indexArgs, error) {
	asked := setup.Get(cmp.Or(req.Setup, setup.DefaultRetrieval))
	args := indexArgs{Benchmark: req.Benchmark, Chunker: chunk.Chunker(asked.Chunker)}
	if asked.Gives != setup.Retrieval {
		valid := strings.Join(setup.IDs(setup.Retrieval), ", ")
		return nil, args, refusef("setup", "the setup %.100q has no retrieval; valid: %s", req.Setup, valid)
	}
	var err error
	if _, args.Profile, err = s.Retrieval.profile(req.Profile); err != nil {
		return nil, args, &Refusal{"profile", err}
	}
	source, err := selectTasks(ctx, s.Library, req.Benchmark, req.Tasks, s.Progress)
	return source, args, err
}

func (t *taskSource) index(
	ctx context.Context, e *rag.Engine, repository string, args indexArgs, progress library.Progress,
) (*rag.Index, error) {
	files, err := t.files(ctx, repository, progress)
	if err != nil {
		return nil, err
	}
	return e.Ensure(ctx, files, args.Chunker, args.Profile, progress)
}

// indexQueue is apart from the trials' own, so that neither waits for the other's turn.
func (s *Service) indexQueue() string { return "build-index-" + s.queue }

func (s *Service) addIndexJobs(config *river.Config) {
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[indexArgs]) error {
		source, err := selectTasks(ctx, s.Library, job.Args.Benchmark, []string{job.Args.TaskKey}, s.Progress)
		if err != nil {
			return err
		}
		ix, err := source.index(ctx, s.Retrieval.Engine, source.tasks[0].Repository, job.Args, s.Progress)
		if err != nil {
			return err
		}
		return river.RecordOutput(ctx, ix.Key)
	}))
	if slices.Contains(s.Roles, RoleAgent) {
		config.Queues[s.indexQueue()] = river.QueueConfig{MaxWorkers: 2}
	}
}

// CreateIndex has a worker index the one repository of some tasks, and waits for it. If ctx ends, so does the job.
func (s *Service) CreateIndex(ctx context.Context, req IndexRequest) (rag.IndexInfo, error) {
	source, args, err := s.planIndex(ctx, req)
	if err != nil {
		return rag.IndexInfo{}, err
	}
	if n := len(source.repositories()); n != 1 {
		return rag.IndexInfo{}, refusef("tasks",
			"an index is of one repository state, and these tasks have %d; name one task", n)
	}
	if err := s.Retrieval.Engine.Models.Require(args.Profile); err != nil {
		return rag.IndexInfo{}, &Refusal{"profile", err}
	}
	args.TaskKey = source.tasks[0].Key
	inserted, err := s.river.Insert(ctx, args, &river.InsertOpts{Queue: s.indexQueue()})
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
	ctx, cancel := context.WithTimeoutCause(ctx, buildPatience,
		fmt.Errorf("no worker with the role %s built the index within %s", RoleAgent, buildPatience))
	defer cancel()
	for ctx.Err() == nil {
		switch job, err := s.river.JobGet(ctx, id); {
		case err != nil && ctx.Err() == nil:
			return "", err
		case err != nil:
		case job.State == rivertype.JobStateCompleted:
			err = json.Unmarshal(job.Output(), &key)
			return key, err
		case job.FinalizedAt != nil && len(job.Errors) > 0:
			return "", &Refusal{"tasks", errors.New(job.Errors[0].Error)}
		}
		time.Sleep(100 * time.Millisecond)
	}
	_, err = s.river.JobCancel(context.WithoutCancel(ctx), id)
	return "", errors.Join(context.Cause(ctx), err)
}

// TaskHits is what a retrieval setup would give the agent for a task.
type TaskHits struct {
	TaskKey  string `json:"taskKey"`
	IndexKey string `json:"indexKey"`
	Context  string `json:"context" doc:"The text that would be added to the prompt."`
	rag.SearchResult
}

// Retrieve returns the work of retrieving for tasks, which provisions what it lacks, or a [Refusal].
func (s *Service) Retrieve(ctx context.Context, req IndexRequest) (func(context.Context, library.Progress, func(
	TaskHits,
)) error, error) {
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

// Ablation returns the work of comparing the chunkers on the repositories of some tasks, or a [Refusal]. It needs no
// database and no model.
func Ablation(
	ctx context.Context, l *library.Library, benchmark string, globs []string, progress library.Progress,
) (func(context.Context, library.Progress) ([]chunk.Strategy, error), error) {
	source, err := selectTasks(ctx, l, benchmark, globs, progress)
	return func(ctx context.Context, progress library.Progress) ([]chunk.Strategy, error) {
		ablation := chunk.NewAblation()
		for _, name := range source.repositories() {
			files, err := source.files(ctx, name, progress)
			if err != nil {
				return nil, err
			}
			progress("chunking " + files.Name)
			if err := ablation.AddRepository(ctx, files.Dir); err != nil {
				return nil, fmt.Errorf("chunk %s: %w", files.Name, err)
			}
		}
		return ablation.Results(), nil
	}, err
}
