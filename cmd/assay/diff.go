package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/artifacts/hunks"
	"assay/artifacts/result"
)

// diffDocument is what assay diff --json prints.
type diffDocument struct {
	Preserved *bool `json:"preserved"`
	// Counterexample is the script that shows a difference.
	Counterexample *string         `json:"counterexample"`
	Changes        []result.Change `json:"changes"`
	Patch          string          `json:"patch"`
}

func (c *cli) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff TRIAL_ID",
		Short: "Print a trial's counterexample, and its diff with how each hunk was accounted for",
		Long: "Print a trial's counterexample, and its diff with how each hunk was accounted for.\n" +
			"For a patch to apply, use: assay artifact TRIAL_ID " + result.PatchFile,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withServer(cmd.Context(), needStorage, func(ctx context.Context, s server) error {
				trial, err := decode[result.Trial](s.GetTrial(ctx, args[0]))
				if err != nil {
					return err
				}
				doc, err := readDiff(ctx, s, &trial)
				if err != nil {
					return err
				} else if c.json {
					return c.print(doc, nil)
				}
				return printDiff(&trial, doc)
			})
		},
	}
}

func readDiff(ctx context.Context, s server, trial *result.Trial) (doc diffDocument, err error) {
	doc.Preserved, doc.Changes = trial.Preserved, trial.Changes
	if doc.Patch, err = readText(s.GetArtifact(ctx, trial.ID, result.PatchFile)); err != nil {
		return doc, err
	}
	if name := trial.Counterexample(); name != "" {
		script, err := readText(s.GetArtifact(ctx, trial.ID, name))
		if err != nil {
			return doc, err
		}
		doc.Counterexample = &script
	}
	if trial.ChangesLeftOut > 0 {
		all, err := decode[result.AllChanges](s.GetArtifact(ctx, trial.ID, result.ChangesFile))
		doc.Changes = all.Changes
		return doc, err
	}
	return doc, nil
}

// printDiff does without a table, which would turn the code's tabs into columns.
func printDiff(trial *result.Trial, doc diffDocument) (err error) {
	var parts []string
	accounts := func(s result.Stage) bool { return s.Outputs["linesDifferent"] != nil }
	if i := slices.IndexFunc(trial.Stages, accounts); i >= 0 {
		parts = append(parts, trial.Stages[i].Message)
	} else if trial.Preserved != nil {
		parts = append(parts, result.SuiteAlone)
	}
	if doc.Counterexample != nil {
		parts = append(parts, trial.Counterexample()+":\n"+strings.TrimRight(*doc.Counterexample, "\n"))
	}
	// A prediction that did not apply has no accounts, and may be no diff at all.
	if doc.Changes != nil {
		if doc.Patch, err = hunks.Mark(strings.NewReader(doc.Patch), doc.Changes); err != nil {
			return err
		}
	}
	_, err = fmt.Print(printable(strings.Join(append(parts, doc.Patch), "\n\n")))
	return err
}
