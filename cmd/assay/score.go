package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) scoreCommand() *cobra.Command {
	var benchmark, path string
	var stages []string
	cmd := &cobra.Command{
		Use:   "score --benchmark B --predictions FILE",
		Short: "Judge patches made elsewhere",
		Long:  "Judge patches made elsewhere.\n\nEach model in the file gets a run of its own.",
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
	cmd.Flags().StringVar(&path, "predictions", "",
		"a SWE-bench predictions `file`, with task keys as ids; - for stdin")
	cmd.Flags().StringSliceVar(&stages, "stages", nil,
		"run only these `metrics`, or all in full; a verdict that needs another is null")
	required(cmd, "benchmark", "predictions")
	return cmd
}

// followModels follows the runs of several models' predictions to their ends, and prints them.
func (c *cli) followModels(ctx context.Context, s server, ids []string) error {
	// After Ctrl-C, too, every run must be read: to be stopped, and to be shown.
	read := context.WithoutCancel(ctx)
	var group errgroup.Group
	for _, id := range ids {
		group.Go(func() error {
			run, err := decode[client.Run](s.GetRun(read, id))
			if err != nil {
				return err
			}
			return await(ctx, s, run)
		})
	}
	err := group.Wait()
	docs := make([]runDocument, len(ids))
	var lacking error
	for i := 0; i < len(ids) && err == nil; i++ {
		if docs[i].Run, err = decode[client.Run](s.GetRun(read, ids[i])); err == nil {
			docs[i].Trials, err = allTrials[client.Trial](read, s, ids[i])
		}
		if short := shortfall(docs[i].Run); short != nil {
			lacking = errors.Join(lacking, fmt.Errorf("run %s: %w", ids[i], short))
		}
	}
	if err != nil {
		return err
	}
	return cmp.Or(c.print(map[string]any{"items": docs}, func(out *table) {
		out.row("RUN", "STATUS", "MODEL", "VERIFIED")
		for _, doc := range docs {
			out.row(doc.ID, doc.Status, cmp.Or(result.OrZero(doc.Model), "-"), verifiedOf(doc.Run))
		}
		out.line("\nEach model has a run of its own. For their statistics, run: assay compare %s",
			strings.Join(ids, " "))
	}), lacking)
}
