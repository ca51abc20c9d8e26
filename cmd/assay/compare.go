package main

import (
	"github.com/spf13/cobra"

	"assay/artifacts/report"
)

func (c *cli) compareCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "compare SOURCE...",
		Short: "Compare runs: rates with intervals, paired differences, and warnings",
		Long:  "Compare runs: rates with intervals, paired differences, and warnings.\n\n" + sourcesHelp,
		Args:  cobra.MinimumNArgs(1),
	}
	compare := c.comparing(cmd)
	cmd.Flags().BoolVar(&all, "all", false,
		"also print the counts behind the rates, the reasons, and every task that flipped")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		comparison, err := compare(cmd.Context(), args)
		if err != nil {
			return err
		}
		return c.print(comparison, func(out *table) {
			const fewFlips = 20
			for _, t := range comparison.Tables() {
				if all || !t.Detail || (t.Name == "flipped" && len(t.Rows) <= fewFlips) {
					printTable(out, t)
				} else if t.Name == "flipped" {
					out.line("%s: %d, which --all lists.\n", t.Title, len(t.Rows))
				}
			}
			out.line("Rates are percent, and brackets are 95 %% intervals.")
			printWarnings(out, comparison)
		})
	}
	return cmd
}

func printTable(out *table, t *report.Table) {
	out.line("%s", t.Title)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		cells := make([]any, len(row))
		for i, cell := range row {
			cells[i] = cell
		}
		out.row(cells...)
	}
	out.line("")
}

func printWarnings(out *table, comparison report.Comparison) {
	for _, w := range comparison.Warnings {
		out.line("warning: %s", w.Message)
	}
}
