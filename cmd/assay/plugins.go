package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) pluginsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugins",
		Short: "List the benchmarks, agents, metrics and language servers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.withServer(cmd.Context(), needCatalog, func(ctx context.Context, s server) error {
				list, err := decode[client.PluginList](s.ListPlugins(ctx))
				if err != nil {
					return err
				}
				return c.print(list, func(out *table) {
					out.row("KIND", "ID", "VERSION", "DESCRIPTION")
					for _, p := range list.Items {
						if p.Error != nil {
							p.Description = "BROKEN: " + *p.Error
						} else if p.Untried {
							p.Description = "UNTRIED: " + p.Description
						}
						out.row(p.Kind, p.ID, p.Version, p.Description)
					}
				})
			})
		},
	}
}
