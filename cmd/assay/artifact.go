package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assay/artifacts/result"
	"assay/openapi/client"
)

func (c *cli) artifactCommand() *cobra.Command {
	var try int64
	cmd := &cobra.Command{
		Use:   "artifact TRIAL_ID [NAME]",
		Short: "Print one of a trial's artifacts, or list them",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
				trial, err := decode[client.Trial](s.GetTrial(ctx, args[0]))
				if err != nil {
					return err
				}
				files, earlier := trial.Artifacts, result.OrZero(trial.EarlierTries)
				i := slices.IndexFunc(earlier, func(e client.EarlierTry) bool { return e.Try == try })
				if i >= 0 {
					files = earlier[i].Artifacts
				} else if cmd.Flags().Changed("try") && try != trial.Try {
					return fmt.Errorf("the trial has no try %d; its latest is %d", try, trial.Try)
				}
				if len(args) == 1 {
					return c.print(map[string]any{"items": files}, func(out *table) {
						listArtifacts(out, files, earlier)
					})
				}
				var in io.ReadCloser
				if i >= 0 {
					in, err = body(s.GetEarlierArtifact(ctx, trial.ID, try, args[1]))
				} else {
					in, err = body(s.GetArtifact(ctx, trial.ID, args[1]))
				}
				if err != nil {
					return err
				}
				return printArtifact(in, files, args[1])
			})
		},
	}
	cmd.Flags().Int64Var(&try, "try", 0, "read the earlier try with this `number`, such as one whose worker was killed")
	return cmd
}

func listArtifacts(out *table, files []client.Artifact, earlier []client.EarlierTry) {
	out.row("NAME", "BYTES")
	for _, a := range files {
		out.row(a.Name, a.Size)
	}
	for _, e := range earlier {
		out.line("Try %d did not count (%s). Add --try %[1]d for its files.", e.Try, e.Reason)
	}
}

func printArtifact(in io.ReadCloser, files []client.Artifact, name string) error {
	defer in.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(os.Stdout, hash), in); err != nil {
		return err
	}
	for _, a := range files {
		if a.Name == result.PartialPrefix+name {
			progress(name + " may lack its end, since its worker was lost")
			a.Name = name
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); a.Name == name && got != a.Sha256 {
			return fmt.Errorf("%s was altered in the object store: its SHA-256 is %s, not %s", name, got, a.Sha256)
		}
	}
	return nil
}
