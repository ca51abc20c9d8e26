package worker

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"assay/agentrun"
	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/evalstages"
)

// redacting is an evaluator that hides an agent's secrets in what the stages say
// and keep. The patch holds none as they are, but its code may put one together.
type redacting struct {
	*evalstages.Evaluator
	secrets *agentrun.Redactor
}

// redactingEvaluator hides those of the named secrets that this process has.
func (j *job) redactingEvaluator(ctx context.Context, names []string) redacting {
	values := map[string]string{}
	for _, name := range names {
		values[name] = j.Secrets[name]
	}
	return redacting{j.evaluator(ctx), agentrun.NewRedactor(values)}
}

func (e redacting) Evaluate(
	ctx context.Context, task evalstages.Task, attempt evalstages.Attempt, outDir string, observe func([]result.Stage),
) (result.Judgement, error) {
	if e.secrets.Idle() {
		return e.Evaluator.Evaluate(ctx, task, attempt, outDir, observe)
	}
	// Viewers can read outDir at any time, so a file gets there only once it is clean.
	private, err := e.Runtime.TempDir("unredacted")
	if err != nil {
		return result.Judgement{}, err
	}
	defer sandbox.RemoveAll(private) //nolint:errcheck // the runtime sweeps what is left
	j, err := e.Evaluator.Evaluate(ctx, task, attempt, private, func(stages []result.Stage) {
		observe(e.stages(stages))
	})
	j.Stages, j.Message, j.Reason = e.stages(j.Stages), e.secrets.Replace(j.Message), e.reason(j.Reason)
	for i, c := range j.Changes {
		j.Changes[i].Path, j.Changes[i].Why = e.secrets.Replace(c.Path), e.secrets.Replace(c.Why)
	}
	if copyErr := e.copyTree(private, outDir); copyErr != nil {
		err = errors.Join(err, copyErr)
	}
	return j, e.secrets.Err(err)
}

func (e redacting) stages(stages []result.Stage) []result.Stage {
	stages = slices.Clone(stages)
	for i, s := range stages {
		stages[i].Message, stages[i].Reason = e.secrets.Replace(s.Message), e.reason(s.Reason)
		stages[i].Outputs = e.secrets.Fields(s.Outputs)
	}
	return stages
}

func (e redacting) reason(reason *string) *string {
	if reason == nil {
		return nil
	}
	return new(e.secrets.Replace(*reason))
}

func (e redacting) copyTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		// A file that is named after a secret is left out.
		if err != nil || !entry.Type().IsRegular() || e.secrets.Replace(name) != name {
			return err
		}
		in, err := os.Open(filepath.Join(from, name))
		if err != nil {
			return err
		}
		defer in.Close()
		target := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		out, err := os.Create(target)
		if err != nil {
			return err
		}
		hiding := e.secrets.Writer(out)
		_, err = io.Copy(hiding, in)
		return errors.Join(err, hiding.Close(), out.Close())
	})
}
