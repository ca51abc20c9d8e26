package main

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) tasksCommand() *cobra.Command {
	var benchmark string
	var globs []string
	cmd := &cobra.Command{
		Use:   "tasks --benchmark B",
		Short: "List a benchmark's tasks",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A home without a database has no audit of its own to show, and need not install one.
			n := needStorage
			_, err := os.Stat(filepath.Join(c.config.Home, "services"))
			if err != nil && c.config.Env.Get("ASSAY_DATABASE_URL") == "" {
				n = needCatalog
			}
			return c.withServer(cmd.Context(), n, func(ctx context.Context, s server) error {
				params := &client.ListTasksParams{}
				if len(globs) > 0 {
					params.Task = &globs
				}
				list, err := decode[client.TaskList](s.ListTasks(ctx, benchmark, params))
				if err != nil {
					return err
				}
				return c.print(list, func(out *table) {
					out.row("TASK", "FACETS")
					for _, t := range list.Items {
						var facets []string
						for _, name := range slices.Sorted(maps.Keys(t.Facets)) {
							facets = append(facets, name+"="+t.Facets[name])
						}
						if t.Unavailable != nil {
							facets = append(facets, "unavailable: "+*t.Unavailable)
						}
						out.row(t.TaskKey, strings.Join(facets, ", "))
					}
				})
			})
		},
	}
	cmd.Flags().StringVar(&benchmark, "benchmark", "", "the benchmark's `id`")
	cmd.Flags().StringArrayVar(&globs, "task", nil, "list the tasks that match this `glob`; repeatable")
	required(cmd, "benchmark")
	return cmd
}
