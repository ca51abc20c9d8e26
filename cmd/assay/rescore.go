package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) rescoreCommand() *cobra.Command {
	var stages []string
	cmd := &cobra.Command{
		Use:   "rescore RUN",
		Short: "Judge a run's stored patches again, as a new run, with no agent",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.start(cmd.Context(), func(ctx context.Context, s server) (*http.Response, error) {
				return s.RescoreRun(ctx, args[0], client.RescoreRequest{Stages: &stages})
			})
		},
	}
	cmd.Flags().StringSliceVar(&stages, "stages", nil,
		"run these `metrics`, or all in full (default those of the old run)")
	return cmd
}
