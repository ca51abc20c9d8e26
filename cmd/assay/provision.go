package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) provisionCommand() *cobra.Command {
	var tasks []string
	var from string
	var refresh bool
	cmd := &cobra.Command{
		Use:   "provision BENCHMARK",
		Short: "Download a benchmark's repositories and tools",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if from != "" {
				if from, err = filepath.Abs(from); err != nil {
					return err
				}
			}
			return c.withServer(cmd.Context(), needCatalog, func(ctx context.Context, s server) error {
				return c.provision(ctx, s, args[0], client.ProvisionRequest{
					Tasks: &tasks, From: result.OrNull(from), Refresh: result.OrNull(refresh),
				})
			})
		},
	}
	cmd.Flags().StringArrayVar(&tasks, "task", nil, "only what the tasks that match this `glob` need; repeatable")
	cmd.Flags().StringVar(&from, "from", "",
		"read this local clone, folder, archive or data file instead of downloading (a `path` on the server)")
	cmd.Flags().BoolVar(&refresh, "refresh", false, "download again, in place of what was provisioned")
	cmd.MarkFlagsMutuallyExclusive("from", "refresh")
	return cmd
}

func (c *cli) provision(ctx context.Context, s server, benchmark string, req client.ProvisionRequest) error {
	var last client.ProvisionEvent
	resp, err := s.Provision(ctx, benchmark, req)
	err = eachEvent(resp, err, func(e client.ProvisionEvent) {
		last = e
		if e.Type == "progress" {
			progress(result.OrZero(e.Message))
		}
	})
	if err := cmp.Or(err, outcome(last.Type, last.Message)); err != nil {
		return err
	}
	return c.print(map[string]any{"items": last.Items}, func(out *table) {
		out.row("REPOSITORY", "PIN", "MATCHES PIN", "TREE")
		for _, d := range result.OrZero(last.Items) {
			out.row(d.Repository, d.Pin, verdict(d.MatchesPin), d.Tree)
		}
	})
}
