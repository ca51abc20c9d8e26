package exchange

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/submit"
)

// Rejudging is the run that judges the patches of one of an archive's runs again.
type Rejudging struct {
	ArchivedRunID string
	Run           *domain.Run
	Message       string
}

// Rejudge queues runs that judge an archive's patches again, without importing
// it. Of the archive it takes the names of the benchmark, its stages and its
// tasks, and the patches and agents' events. Everything else is this deployment's.
func (im *Importer) Rejudge(ctx context.Context, body io.Reader) (started []Rejudging, err error) {
	err = im.withArchive(ctx, body, func(a *archive.Archive) error {
		for _, old := range a.Runs {
			r := Rejudging{ArchivedRunID: old.ID}
			run, err := im.rejudge(ctx, a, old)
			if _, refused := errors.AsType[*domain.Refusal](err); refused || errors.Is(err, domain.ErrConflict) {
				r.Message = err.Error()
			} else if err != nil {
				return err
			}
			r.Run = run
			started = append(started, r)
		}
		return nil
	})
	return started, err
}

func (im *Importer) rejudge(ctx context.Context, a *archive.Archive, old archive.Run) (*domain.Run, error) {
	if old.Evidence != archive.Whole {
		return nil, domain.Conflict("the archive has no patches: the run's evidence was " + string(old.Evidence))
	} else if im.Runtime.Isolation() == sandbox.None {
		return nil, submit.ErrNoSandbox
	}
	var settings domain.Settings
	if err := json.Unmarshal(old.Settings, &settings); err != nil {
		return nil, err
	}
	asked := settings.Request
	p, err := im.Planner.PlanTasks(ctx, domain.RunRequest{
		Benchmark: asked.Benchmark, Stages: asked.Stages, Agent: submit.PredictionsAgent, Repeats: asked.Repeats,
	})
	if err != nil {
		return nil, err
	}
	p.Settings.Origin, p.Settings.RescoreOf = domain.OriginRescore, &old.ID
	tasks := p.ByKey()
	return im.Submitter.Create(ctx, p, nil, func(run *domain.Run) (trials []*domain.Trial, err error) {
		err = a.Trials(old.ID, func(_ archive.Trial, source *result.Trial) error {
			task, known := tasks[source.TaskKey]
			if _, hasPatch := source.Artifact(result.PatchFile); !known || !hasPatch || source.Status != result.Judged {
				return nil
			}
			t, err := p.Trial(run, task, source.Repeat)
			if err != nil {
				return err
			}
			t.Phase, t.Record.Provenance.PromptSHA256 = domain.PhaseEvaluate, nil
			t.Record.AgentExitCode = source.AgentExitCode
			t.Record.TimedOut, t.Record.OverBudget = source.TimedOut, source.OverBudget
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
						im.unpack(ctx, a, source.ArtifactPrefix+name, file.Size, t.Record.ArtifactPrefix+name))
				}
			}
			trials = append(trials, t)
			return err
		})
		if err == nil && len(trials) == 0 {
			err = domain.Conflict(fmt.Sprintf(
				"the run has no judged patch for a task that this deployment's %s has", asked.Benchmark))
		}
		return trials, err
	})
}
