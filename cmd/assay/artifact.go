package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"assay/openapi/client"
)

func (c *cli) artifactCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "artifact TRIAL_ID [NAME]",
		Short: "Print one of a trial's artifacts, or list them",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
				trial, err := decode[client.Trial](s.GetTrial(ctx, args[0]))
				if err != nil {
					return err
				}
				if len(args) == 2 {
					return download(ctx, s, trial, args[1])
				}
				return c.print(map[string]any{"items": trial.Artifacts}, func(out *table) {
					out.row("NAME", "BYTES")
					for _, a := range trial.Artifacts {
						out.row(a.Name, a.Size)
					}
				})
			})
		},
	}
}

func download(ctx context.Context, s server, trial client.Trial, name string) error {
	in, err := body(s.GetArtifact(ctx, trial.ID, name))
	if err != nil {
		return err
	}
	defer in.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(os.Stdout, hash), in); err != nil {
		return err
	}
	for _, a := range trial.Artifacts {
		if got := fmt.Sprintf("%x", hash.Sum(nil)); a.Name == name && got != a.Sha256 {
			return fmt.Errorf("%s was altered in the object store: its SHA-256 is %s, not %s", name, got, a.Sha256)
		}
	}
	return nil
}
