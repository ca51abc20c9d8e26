package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) modelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "models PROVIDER",
		Short: "List a provider's models, if it offers a list",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withServer(cmd.Context(), needCatalog, func(ctx context.Context, s server) error {
				list, err := decode[client.ModelList](s.ListModels(ctx, args[0]))
				if err != nil {
					return err
				}
				return c.print(list, func(out *table) {
					for _, m := range list.Items {
						out.row(m.ID)
					}
				})
			})
		},
	}
}
