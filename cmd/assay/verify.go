package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/openapi/client"
)

// exitDifferentEvaluator is the code for verdicts that differ only where the evaluator does too.
const exitDifferentEvaluator exitCode = 2

// verification is what assay verify --json prints.
type verification struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	Files  int    `json:"files"`
	Trials int    `json:"trials"`
	// Counts and Items are about the judged trials.
	Counts map[archive.Outcome]int `json:"counts"`
	Items  []archive.Finding       `json:"items"`
	// Kept are the runs that hold the new evidence for what was not reproduced.
	Kept []string `json:"kept"`

	// again has the trials that were judged again, and why says why a run has none.
	again map[place]*result.Trial
	why   map[string]string
}

type place struct {
	run, task string
	repeat    int
}

func (c *cli) verifyCommand() *cobra.Command {
	var offline bool
	var digest string
	cmd := &cobra.Command{
		Use:   "verify ARCHIVE",
		Short: "Check an archive's hashes and tables, and judge its patches again",
		Long: "Check an archive's hashes and tables, and judge its patches again with this deployment's benchmarks and metrics.\n\n" +
			"The exit code is 1 if the archive fails a check, the same evaluator gives another verdict, or a trial ends in an error.\n" +
			"It is 2 if verdicts differ only where the evaluator or the data does too.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := openFile(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			a, trials, err := checkArchive(cmd.Context(), file)
			if err != nil {
				return err
			} else if digest != "" && a.Digest != "sha256:"+strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digest)), "sha256:") {
				return fmt.Errorf("%s is another archive than the one cited: its digest is %s", args[0], a.Digest)
			}
			v := &verification{
				ID: a.ID(), Digest: a.Digest, Files: a.Files, Trials: trials, Items: []archive.Finding{}, Kept: []string{},
				Counts: map[archive.Outcome]int{}, again: map[place]*result.Trial{}, why: map[string]string{},
			}
			if offline {
				for _, run := range a.Runs {
					v.why[run.ID] = "--offline was given"
				}
				err = v.collect(a)
			} else {
				err = c.judgeAgain(cmd.Context(), a, file, v)
			}
			if err == nil {
				err = c.print(v, v.print)
			}
			if err != nil {
				return err
			}
			return v.exit()
		},
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "check only hashes and tables, with no server and no download")
	cmd.Flags().StringVar(&digest, "digest", "", "refuse the archive unless it has this `digest`, as a paper cites it")
	return cmd
}

// judgeAgain starts no service for an archive of which nothing can be judged here.
func (c *cli) judgeAgain(ctx context.Context, a *archive.Archive, file *os.File, v *verification) error {
	err := c.withServer(ctx, needCatalog, func(ctx context.Context, s server) error {
		list, err := decode[client.PluginList](s.ListPlugins(ctx))
		for _, run := range a.Runs {
			name := gjson.GetBytes(run.Settings, "request.benchmark").Str
			if !slices.ContainsFunc(list.Items, func(p client.Plugin) bool { return p.Kind == "benchmarks" && p.ID == name }) {
				v.why[run.ID] = fmt.Sprintf("this deployment lacks the benchmark %.100s", name)
			} else if run.Evidence != archive.Whole {
				v.why[run.ID] = "the archive has no patches: the run's evidence was " + string(run.Evidence)
			}
		}
		return err
	})
	if err != nil || len(v.why) == len(a.Runs) {
		return errors.Join(err, v.collect(a))
	}
	progress("its hashes and tables are sound; judging its patches again")
	return c.withServer(ctx, needWorkers, func(ctx context.Context, s server) error {
		started, err := decode[client.RejudgingList](s.RejudgeArchiveWithBody(ctx, "application/zip", io.NewSectionReader(file, 0, math.MaxInt64)))
		for _, r := range started.Items {
			// After an interruption this stops each of the runs.
			if v.why[r.ArchivedRunID] = r.Message; r.Run != nil {
				err = errors.Join(err, await(ctx, s, *r.Run), v.fetch(ctx, s, r))
			}
		}
		if ctx.Err() != nil {
			err = fmt.Errorf("the verification was stopped: %w", context.Cause(ctx))
		} else if err == nil {
			err = v.collect(a)
		}
		for _, r := range started.Items {
			if r.Run != nil && !slices.Contains(v.Kept, r.Run.ID) {
				empty, failed := body(s.DeleteRun(context.WithoutCancel(ctx), r.Run.ID))
				err = errors.Join(err, copyAndClose(io.Discard, empty, failed))
			}
		}
		return err
	})
}

func (v *verification) fetch(ctx context.Context, s server, r client.Rejudging) error {
	trials, err := allTrials[*result.Trial](ctx, s, r.Run.ID)
	for _, t := range trials {
		v.again[place{r.ArchivedRunID, t.TaskKey, t.Repeat}] = t
	}
	return err
}

func (v *verification) collect(a *archive.Archive) error {
	for _, outcome := range archive.Outcomes() {
		v.Counts[outcome] = 0
	}
	for _, run := range a.Runs {
		err := a.Trials(run.ID, func(_ archive.Trial, old *result.Trial) error {
			if old.Status != result.Judged {
				return nil
			}
			now := v.again[place{run.ID, old.TaskKey, old.Repeat}]
			f := archive.Against(old, now)
			if now == nil {
				if f.Message = v.why[run.ID]; f.Message == "" {
					f.Message = "this deployment lacks the task, or its patch was too large to keep"
				}
			} else if f.Outcome != archive.Reproduced && !slices.Contains(v.Kept, now.RunID) {
				v.Kept = append(v.Kept, now.RunID)
			}
			v.Counts[f.Outcome]++
			v.Items = append(v.Items, f)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *verification) print(out *table) {
	out.line("%s\nAll %d files match the manifest, and the tables match the %d trials.", v.Digest, v.Files, v.Trials)
	var notes []string
	note := func(text string) {
		if !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, f := range v.Items {
		switch f.Outcome {
		case archive.NotJudged:
			note("Not judged again: " + f.Message + ".")
		case archive.Reproduced:
		default:
			out.line("\n%s #%d: %s\n  archived: %s\n  now:      %s", f.TaskKey, f.Repeat, f.Outcome, f.Archived, strings.TrimSpace(f.Now+" "+f.Message))
		}
		for _, difference := range f.Differences {
			note("The evaluator differs in " + difference + ".")
		}
	}
	for _, id := range v.Kept {
		note("The new evidence is in the run " + id + ".")
	}
	n := v.Counts
	out.line("\nOf %d verdicts: %d reproduced, %d different under the same evaluator, %d different under another, %d in error, %d not judged again.",
		len(v.Items), n[archive.Reproduced], n[archive.DifferentVerdict], n[archive.DifferentEvaluator], n[archive.Failed], n[archive.NotJudged])
	for _, text := range notes {
		out.line("%s", text)
	}
}

func (v *verification) exit() error {
	switch n := v.Counts; {
	case n[archive.DifferentVerdict] > 0:
		return fmt.Errorf("the same evaluator gave another verdict for %d of %d trials", n[archive.DifferentVerdict], len(v.Items))
	case n[archive.Failed] > 0:
		return fmt.Errorf("%d of %d trials ended in an error here, so their verdicts are not checked", n[archive.Failed], len(v.Items))
	case n[archive.DifferentEvaluator] > 0:
		return exitDifferentEvaluator
	}
	return nil
}
