package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

// maxSlips is the API's limit. The command checks it before it spends time on the controls.
const maxSlips = 10_000

func (c *cli) auditCommand() *cobra.Command {
	var globs []string
	var slips, seed int64
	var save string
	cmd := &cobra.Command{
		Use:   "audit BENCHMARK",
		Short: "Check per task that the baseline is sound, noop fails and oracle passes",
		Long: "Check per task that the baseline is sound, noop fails and oracle passes.\n\n" +
			"With --slips, also add one mistake at a time to the reference solutions, and report how many " +
			"are caught.\n" +
			"After an interruption, the same command goes on where it was.\n" +
			"With --save, run nothing, and write what audits have found as the file that a benchmark ships.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch given := cmd.Flags().Changed; {
			case given("slips") && (slips < 1 || slips > maxSlips):
				return fmt.Errorf("--slips is %d, and must be from 1 to %d", slips, maxSlips)
			case given("seed") && slips == 0:
				return errors.New("--seed chooses slips, so it needs --slips")
			case given("save"):
				return c.saveFindings(cmd.Context(), args[0], save)
			}
			return c.withServer(cmd.Context(), needWorkers, func(ctx context.Context, s server) error {
				return c.audit(ctx, s, args[0], client.SlipsRequest{Tasks: &globs, Count: slips, Seed: &seed})
			})
		},
	}
	cmd.Flags().StringArrayVar(&globs, "task", nil, "audit the tasks that match this `glob`; repeatable")
	cmd.Flags().Int64Var(&slips, "slips", 0, "judge this `number` of slips in all, spread over the tasks")
	cmd.Flags().Int64Var(&seed, "seed", 1, "the same `number` gives the same slips")
	cmd.Flags().StringVar(&save, "save", "", "run nothing, and write the findings to this `file`; - for stdout")
	cmd.MarkFlagsMutuallyExclusive("save", "task")
	cmd.MarkFlagsMutuallyExclusive("save", "slips")
	return cmd
}

// auditDocument is what the command prints.
type auditDocument struct {
	Items []client.TaskAudit `json:"items"`
	// Runs are those of the controls.
	Runs  []string       `json:"runs"`
	Slips *slipsDocument `json:"slips,omitempty"`
}

// audit prints what it has found even if it cannot finish. It makes no slips if their count is 0.
func (c *cli) audit(ctx context.Context, s server, benchmark string, req client.SlipsRequest) error {
	runs, err := decode[client.RunList](s.StartAudit(ctx, benchmark,
		client.AuditRequest{Tasks: req.Tasks, KeepFinished: result.OrNull(req.Count > 0)}))
	if err != nil {
		return err
	}
	var doc auditDocument
	for _, run := range runs.Items {
		if err := await(ctx, s, run); err != nil {
			return err
		}
		doc.Runs = append(doc.Runs, run.ID)
	}
	params := &client.GetAuditParams{}
	if len(*req.Tasks) > 0 {
		params.Task = req.Tasks
	}
	list, err := decode[client.AuditList](s.GetAudit(context.WithoutCancel(ctx), benchmark, params))
	if err != nil {
		return err
	}
	doc.Items = list.Items
	counts := map[string]int{}
	for _, a := range list.Items {
		counts[result.OrZero(a.Status)]++
	}

	var unfinished error
	if req.Count > 0 && ctx.Err() == nil {
		doc.Slips, unfinished = judgeSlips(ctx, s, benchmark, req)
	}
	if ctx.Err() != nil {
		unfinished = errors.New("the audit was interrupted; the same command goes on with it")
	} else if slices.ContainsFunc(list.Items, func(a client.TaskAudit) bool { return !a.Audited }) {
		unfinished = errors.Join(unfinished,
			fmt.Errorf("the audit did not finish for every task; assay runs show %s says why", doc.Runs[0]))
	}
	return cmp.Or(c.print(doc, func(out *table) {
		out.row("TASK", "BASELINE SOUND", "NOOP FAILS", "ORACLE PASSES", "STATUS", "")
		for _, a := range list.Items {
			out.row(a.TaskKey, verdict(a.BaselineSound), verdict(a.NoopFails), verdict(a.OraclePasses),
				result.OrZero(a.Status), fmt.Sprintf("%.200s", a.Message))
		}
		out.line("\nControlled %d, uncontrolled %d, unsound %d.", counts["controlled"], counts["uncontrolled"],
			counts["unsound"])
		if doc.Slips != nil {
			doc.Slips.print(out)
		}
	}), unfinished)
}
