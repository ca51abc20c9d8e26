package main

import (
	"context"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import ARCHIVE",
		Short: "Restore an archive's runs with their evidence, all or none",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := openFile(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			// The server checks it all. This refuses the plainly wrong before an upload.
			if _, err := openArchive(file); err != nil {
				return err
			}
			return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
				imported, err := decode[client.ImportedArchive](s.ImportArchiveWithBody(ctx, "application/zip", file))
				if err != nil {
					return err
				}
				return c.print(imported, func(out *table) {
					out.row("RUN", "BENCHMARK", "AGENT", "MODEL", "SETUP", "VERIFIED")
					for _, r := range imported.Items {
						out.row(r.ID, r.Benchmark, r.Agent, result.OrZero(r.Model), r.Setup, verifiedOf(r))
					}
					if imported.AlreadyHere {
						out.line("\n%s was here already.", imported.ID)
					} else {
						out.line("\nImported %s, from %s", imported.ID, imported.Digest)
					}
				})
			})
		},
	}
}
