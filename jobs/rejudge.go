package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Rejudging is the run that judges the patches of one of an archive's runs again.
type Rejudging struct {
	ArchivedRunID string `json:"archivedRunId"`
	Run           *Run   `json:"run,omitempty" doc:"It has a trial for each judged one whose task this deployment has."`
	Message       string `json:"message" doc:"Why there is no run."`
}

// Rejudge queues runs that judge an archive's patches again, without importing
// it. Of the archive it takes the names of the benchmark, its stages and its
// tasks, and the patches and agents' events. Everything else is this deployment's.
func (s *Service) Rejudge(ctx context.Context, body io.Reader) (started []Rejudging, err error) {
	err = s.withArchive(ctx, body, func(a *archive.Archive) error {
		for _, old := range a.Runs {
			r := Rejudging{ArchivedRunID: old.ID}
			run, err := s.rejudge(ctx, a, old)
			if _, refused := errors.AsType[*Refusal](err); refused || errors.Is(err, ErrConflict) {
				r.Message = err.Error()
			} else if r.Run = &run; err != nil {
				return err
			}
			started = append(started, r)
		}
		return nil
	})
	return started, err
}

const errNoSandbox conflict = "tests run the code in a patch, and this deployment has no sandbox to run a stranger's in"

func (s *Service) rejudge(ctx context.Context, a *archive.Archive, old archive.Run) (Run, error) {
	if old.Evidence != archive.Whole {
		return Run{}, conflict("the archive has no patches: the run's evidence was " + string(old.Evidence))
	} else if s.Library.Runtime.Isolation() == sandbox.None {
		return Run{}, errNoSandbox
	}
	var settings domain.Settings
	if err := json.Unmarshal(old.Settings, &settings); err != nil {
		return Run{}, err
	}
	asked := settings.Request
	p, err := s.planTasks(ctx, domain.RunRequest{
		Benchmark: asked.Benchmark, Stages: asked.Stages, Agent: PredictionsAgent, Repeats: asked.Repeats,
	})
	if err != nil {
		return Run{}, err
	}
	p.settings.Origin, p.settings.RescoreOf = domain.OriginRescore, &old.ID
	tasks := p.byKey()
	return s.create(ctx, p, nil, func(run *domain.Run) (trials []*domain.Trial, err error) {
		err = a.Trials(old.ID, func(_ archive.Trial, source *result.Trial) error {
			task, known := tasks[source.TaskKey]
			if _, hasPatch := source.Artifact(result.PatchFile); !known || !hasPatch || source.Status != result.Judged {
				return nil
			}
			t, err := p.trial(run, task, source.Repeat)
			if err != nil {
				return err
			}
			t.Phase, t.Record.Provenance.PromptSHA256 = domain.PhaseEvaluate, nil
			t.Record.AgentExitCode, t.Record.TimedOut, t.Record.OverBudget = source.AgentExitCode, source.TimedOut,
				source.OverBudget
			t.Record.ArtifactPrefix = artifacts.TryPrefix(run.ID, task.Key, source.Repeat, 1)
			patch := result.PatchFile
			// What a refused prediction has as diff.patch is no exact change, and git might guess at it.
			if _, submitted := source.Artifact(result.SubmittedPatchFile); submitted && source.Applied == nil {
				patch = result.SubmittedPatchFile
			}
			for _, name := range []string{patch, result.EventsFile} {
				if file, ok := source.Artifact(name); ok {
					t.Record.AddArtifacts(file)
					err = errors.Join(err,
						s.unpack(ctx, a, source.ArtifactPrefix+name, file.Size, t.Record.ArtifactPrefix+name))
				}
			}
			trials = append(trials, t)
			return err
		})
		if err == nil && len(trials) == 0 {
			err = conflict("the run has no judged patch for a task that this deployment's " + asked.Benchmark + " has")
		}
		return trials, err
	})
}
