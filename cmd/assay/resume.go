package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) resumeCommand() *cobra.Command {
	var tokens int64
	var usd float64
	cmd := &cobra.Command{
		Use:   "resume RUN|CAMPAIGN",
		Short: "Go on with a run or a campaign, redoing only its stopped trials and those in error",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			budget := client.ResumeRequest{Tokens: result.OrNull(tokens), Usd: result.OrNull(usd)}
			return c.withServer(cmd.Context(), needWorkers, func(ctx context.Context, s server) error {
				campaign, err := decode[client.Campaign](s.ResumeCampaign(ctx, args[0], budget))
				switch {
				case err == nil:
					return c.followCampaign(ctx, s, campaign)
				case !isNotFound(err):
					return err
				case budget != client.ResumeRequest{}:
					return errors.New("--tokens and --usd are for a campaign, and there is none with this id")
				}
				run, err := decode[client.Run](s.ResumeRun(ctx, args[0]))
				if err != nil {
					return err
				}
				return c.followRun(ctx, s, run)
			})
		},
	}
	cmd.Flags().Int64Var(&tokens, "tokens", 0,
		"give a campaign this budget of tokens, against which what is spent counts")
	cmd.Flags().Float64Var(&usd, "usd", 0, "the same in dollars")
	return cmd
}
