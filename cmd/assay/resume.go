package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"
)

func (c *cli) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resume RUN",
		Short: "Go on with a run, redoing only its stopped trials and those in error",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.start(cmd.Context(), func(ctx context.Context, s server) (*http.Response, error) { return s.ResumeRun(ctx, args[0]) })
		},
	}
}
