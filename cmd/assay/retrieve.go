package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) retrieveCommand() *cobra.Command {
	var benchmark, setup, profile string
	var tasks []string
	cmd := &cobra.Command{
		Use:   "retrieve --benchmark B --task GLOB",
		Short: "Show the code that a retrieval setup would give the agent",
		Long: "Show the code that a retrieval setup would give the agent.\n\n" +
			"It downloads the models and builds the index if need be. With --json it also has the queries,\n" +
			"each stage's scores and the text for the prompt.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
				items := []client.TaskHits{}
				resp, err := s.Retrieve(ctx, client.IndexRequest{
					Benchmark: benchmark, Tasks: &tasks, Setup: result.OrNull(setup), Profile: result.OrNull(profile),
				})
				_, err = followRetrieval(resp, err, func(t client.TaskHits) {
					items = append(items, t)
					progress(fmt.Sprintf("%s: %d hits", t.TaskKey, len(t.Hits)))
				})
				if err != nil {
					return err
				}
				return c.print(map[string]any{"items": items}, func(out *table) {
					for _, t := range items {
						out.line("%s", t.TaskKey)
						for _, h := range t.Hits {
							place := fmt.Sprintf("%s:%d-%d", h.Path, h.StartLine, h.EndLine)
							out.row("", fmt.Sprintf("%.2f", h.Scores.Final), place,
								result.OrZero(h.Symbol), result.OrZero(h.Reason))
						}
					}
				})
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&benchmark, "benchmark", "", "the benchmark's `id`")
	f.StringArrayVar(&tasks, "task", nil,
		"retrieve for the tasks that match this `glob`, in which * also matches /; repeatable")
	f.StringVar(&setup, "setup", "", "the setup's `id`: s2_rag_naive or s2_rag_ast (default s2_rag_ast)")
	f.StringVar(&profile, "profile", "", "the `name` of the retrieval profile (default from config.yaml)")
	required(cmd, "benchmark")
	return cmd
}
