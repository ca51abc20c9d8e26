package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) scoreCommand() *cobra.Command {
	var benchmark, path string
	var stages []string
	cmd := &cobra.Command{
		Use:   "score --benchmark B --predictions FILE",
		Short: "Judge patches made elsewhere",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			file := os.Stdin
			if path != "-" {
				if file, err = os.Open(path); err != nil {
					return err
				}
				defer file.Close()
			}
			if info, err := file.Stat(); err == nil && info.IsDir() {
				return fmt.Errorf("%s is a folder; --predictions takes a file", path)
			}
			params := &client.ScoreParams{}
			if len(stages) > 0 {
				params.Stages = &stages
			}
			return c.start(cmd.Context(), func(ctx context.Context, s server) (*http.Response, error) {
				return s.ScoreWithBody(ctx, benchmark, params, "application/octet-stream", file)
			})
		},
	}
	cmd.Flags().StringVar(&benchmark, "benchmark", "", "the benchmark's `id`")
	cmd.Flags().StringVar(&path, "predictions", "", "a SWE-bench predictions `file`, with task keys as ids; - for stdin")
	cmd.Flags().StringSliceVar(&stages, "stages", nil, "run only these `metrics`; a verdict that needs another is null")
	required(cmd, "benchmark", "predictions")
	return cmd
}
