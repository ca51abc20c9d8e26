package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) skipCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "skip TRIAL|RUN",
		Short: "Skip a trial, or whichever of a run's is under way or next",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
				trial, err := decode[client.Trial](s.SkipTrial(ctx, args[0]))
				if isNotFound(err) {
					trial, err = decode[client.Trial](s.SkipCurrentTrial(ctx, args[0]))
				}
				if err != nil {
					return err
				}
				return c.print(trial, func(out *table) {
					out.line("%s is %s", trial.TaskKey, trial.Status)
					if trial.Status == client.TrialStatusSkipped {
						out.line("To bring it back: assay runs unskip %s", trial.ID)
					}
				})
			})
		},
	}
}

func (c *cli) unskipCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unskip TRIAL",
		Short: "Bring a skipped trial back",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			url, _, err := c.target()
			if err != nil {
				return err
			}
			return c.withServer(cmd.Context(), needWorkers, func(ctx context.Context, s server) error {
				trial, err := decode[client.Trial](s.GetTrial(ctx, args[0]))
				if err != nil {
					return err
				}
				run, err := decode[client.Run](s.GetRun(ctx, trial.RunID))
				if err != nil {
					return err
				}
				if trial, err = decode[client.Trial](s.UnskipTrial(ctx, trial.ID)); err != nil {
					return err
				}
				// With no server, a run that goes on for this trial has only this command to work on it.
				if url == "" && run.Status == client.RunStatusCompleted {
					if run, err = decode[client.Run](s.GetRun(ctx, run.ID)); err != nil {
						return err
					}
					return c.followRun(ctx, s, run)
				}
				return c.print(trial, func(out *table) {
					out.line("%s is %s", trial.TaskKey, trial.Status)
					if run.Status == client.RunStatusStopped || run.Status == client.RunStatusPaused {
						out.line("Its run is %s. To go on: assay resume %s", run.Status, run.ID)
					}
				})
			})
		},
	}
}
