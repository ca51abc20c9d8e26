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

	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/openapi/client"
	"assay/plugins/sdk"
)

// exitDifferentEvaluator is the code for verdicts that differ only where the evaluator does too.
const exitDifferentEvaluator exitCode = 2

func (c *cli) verifyCommand() *cobra.Command {
	var offline bool
	var digest string
	cmd := &cobra.Command{
		Use:   "verify ARCHIVE",
		Short: "Check an archive's hashes and tables, and judge its patches again",
		Long: "Check an archive's hashes and tables, and judge its patches again " +
			"with this deployment's benchmarks and metrics.\n\n" +
			"The exit code is 1 if the archive fails a check, the same evaluator gives another verdict, " +
			"or a trial ends in an error.\n" +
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
			} else if digest != "" && !a.HasDigest(digest) {
				return fmt.Errorf("%s is another archive than the one cited: its digest is %s", args[0], a.Digest)
			}
			v := archive.NewVerification(a, trials)
			if offline {
				for _, run := range a.Runs {
					v.Skip(run.ID, "--offline was given")
				}
				err = v.Compare()
			} else {
				err = c.judgeAgain(cmd.Context(), file, v)
			}
			if err == nil {
				err = c.print(v, func(out *table) { printVerification(out, v) })
			}
			if err != nil {
				return err
			}
			err = v.Err()
			if errors.Is(err, archive.ErrDifferentEvaluator) {
				return exitDifferentEvaluator
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "check only hashes and tables, with no server and no download")
	cmd.Flags().StringVar(&digest, "digest", "", "refuse the archive unless it has this `digest`, as a paper cites it")
	return cmd
}

// judgeAgain starts no service for an archive of which nothing can be judged here.
func (c *cli) judgeAgain(ctx context.Context, file *os.File, v *archive.Verification) error {
	var left int
	err := c.withServer(ctx, needCatalog, func(ctx context.Context, s server) error {
		list, err := decode[client.PluginList](s.ListPlugins(ctx))
		var benchmarks []string
		for _, p := range list.Items {
			if p.Kind == string(sdk.KindBenchmark) {
				benchmarks = append(benchmarks, p.ID)
			}
		}
		left = v.SkipUnjudgeable(benchmarks)
		return err
	})
	if err != nil || left == 0 {
		return errors.Join(err, v.Compare())
	}
	progress("its hashes and tables are sound; judging its patches again")
	return c.withServer(ctx, needWorkers, func(ctx context.Context, s server) error {
		started, err := decode[client.RejudgingList](s.RejudgeArchiveWithBody(ctx, "application/zip",
			io.NewSectionReader(file, 0, math.MaxInt64)))
		for _, r := range started.Items {
			if r.Run == nil {
				v.Skip(r.ArchivedRunID, r.Message)
				continue
			}
			// After an interruption this stops each of the runs.
			unfinished := await(ctx, s, *r.Run)
			trials, unread := allTrials[*result.Trial](ctx, s, r.Run.ID)
			v.Add(r.ArchivedRunID, trials)
			err = errors.Join(err, unfinished, unread)
		}
		if ctx.Err() != nil {
			err = fmt.Errorf("the verification was stopped: %w", context.Cause(ctx))
		} else if err == nil {
			err = v.Compare()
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

func printVerification(out *table, v *archive.Verification) {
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
			out.line("\n%s #%d: %s\n  archived: %s\n  now:      %s", f.TaskKey, f.Repeat, f.Outcome, f.Archived,
				strings.TrimSpace(f.Now+" "+f.Message))
		}
		for _, difference := range f.Differences {
			note("The evaluator differs in " + difference + ".")
		}
	}
	for _, id := range v.Kept {
		note("The new evidence is in the run " + id + ".")
	}
	n := v.Counts
	out.line("\nOf %d verdicts: %d reproduced, %d different under the same evaluator, "+
		"%d different under another, %d in error, %d not judged again.",
		len(v.Items), n[archive.Reproduced], n[archive.DifferentVerdict], n[archive.DifferentEvaluator],
		n[archive.Failed], n[archive.NotJudged])
	for _, text := range notes {
		out.line("%s", text)
	}
}
