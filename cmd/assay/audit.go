package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) auditCommand() *cobra.Command {
	var globs []string
	cmd := &cobra.Command{
		Use:   "audit BENCHMARK",
		Short: "Check per task that the baseline is sound, noop fails and oracle passes",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withServer(cmd.Context(), needWorkers, func(ctx context.Context, s server) error {
				return c.audit(ctx, s, args[0], globs)
			})
		},
	}
	cmd.Flags().StringArrayVar(&globs, "task", nil, "audit the tasks that match this `glob`; repeatable")
	return cmd
}

func (c *cli) audit(ctx context.Context, s server, benchmark string, globs []string) error {
	runs, err := decode[client.RunList](s.StartAudit(ctx, benchmark, client.AuditRequest{Tasks: &globs}))
	if err != nil {
		return err
	}
	var ids []string
	for _, run := range runs.Items {
		if err := await(ctx, s, run); err != nil {
			return err
		}
		ids = append(ids, run.ID)
	}
	params := &client.GetAuditParams{}
	if len(globs) > 0 {
		params.Task = &globs
	}
	list, err := decode[client.AuditList](s.GetAudit(context.WithoutCancel(ctx), benchmark, params))
	if err != nil {
		return err
	}

	counts := map[string]int{}
	for _, a := range list.Items {
		counts[result.OrZero(a.Status)]++
	}
	err = c.print(map[string]any{"items": list.Items, "runs": ids}, func(out *table) {
		out.row("TASK", "BASELINE SOUND", "NOOP FAILS", "ORACLE PASSES", "STATUS", "")
		for _, a := range list.Items {
			out.row(a.TaskKey, verdict(a.BaselineSound), verdict(a.NoopFails), verdict(a.OraclePasses),
				result.OrZero(a.Status), fmt.Sprintf("%.200s", a.Message))
		}
		out.line("\nControlled %d, uncontrolled %d, unsound %d.", counts["controlled"], counts["uncontrolled"],
			counts["unsound"])
	})
	if err == nil && (counts[""] > 0 || ctx.Err() != nil) {
		return fmt.Errorf("the audit did not finish for every task; assay runs show %s says why", ids[0])
	}
	return err
}
