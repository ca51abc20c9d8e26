package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) ablationCommand() *cobra.Command {
	var benchmark string
	var tasks []string
	cmd := &cobra.Command{
		Use:   "ablation --benchmark B",
		Short: "Compare the syntax-tree chunker with windows of lines",
		Long: "Compare the syntax-tree chunker with windows of 20, 80 and 240 lines.\n\n" +
			"Integrity is the percentage of functions and classes that some unit holds whole.\n" +
			"Purity is, for those, the mean percentage of the tightest such unit that is the definition.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.withServer(cmd.Context(), needCatalog, func(ctx context.Context, s server) error {
				resp, err := s.RunAblation(ctx, client.AblationRequest{Benchmark: benchmark, Tasks: &tasks})
				done, err := followRetrieval(resp, err, nil)
				if err != nil {
					return err
				}
				return c.print(map[string]any{"items": done.Strategies}, func(out *table) {
					out.row("STRATEGY", "UNITS", "MEDIAN LINES", "INTEGRITY", "PURITY")
					for _, row := range result.OrZero(done.Strategies) {
						out.row(row.Strategy, row.Units, measured("%d", row.MedianLines),
							measured("%.1f%%", row.Integrity), measured("%.1f%%", row.Purity))
					}
				})
			})
		},
	}
	cmd.Flags().StringVar(&benchmark, "benchmark", "", "the benchmark's `id`")
	cmd.Flags().StringArrayVar(&tasks, "task", nil,
		"only the repositories of the tasks that match this `glob`; repeatable")
	required(cmd, "benchmark")
	return cmd
}
