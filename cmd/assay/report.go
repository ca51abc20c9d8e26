package main

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"assay/artifacts/report"
)

func (c *cli) reportCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "report SOURCE... [--out DIR]",
		Short: "Write a comparison as an HTML page, SVG figures, and Markdown and LaTeX tables",
		Long:  "Write a comparison as an HTML page, SVG figures, and Markdown and LaTeX tables.\n\n" + sourcesHelp,
		Args:  cobra.MinimumNArgs(1),
	}
	compare := c.comparing(cmd)
	cmd.Flags().StringVar(&dir, "out", "report", "write into this `folder`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		comparison, err := compare(cmd.Context(), args)
		if err != nil {
			return err
		}
		files, err := comparison.Files()
		if err == nil {
			err = writeReport(dir, files)
		}
		if err != nil {
			return err
		}
		page := filepath.Join(dir, "report.html")
		doc := map[string]any{"page": page, "files": slices.Sorted(maps.Keys(files)), "warnings": comparison.Warnings}
		return c.print(doc, func(out *table) {
			printWarnings(out, comparison)
			out.line("Wrote %s, with its figures and tables beside it.", page)
		})
	}
	return cmd
}

// writeReport also removes what is left of an earlier report in the folder, so
// that a paper cannot go on including a stale table. Other files there stay.
func writeReport(dir string, files map[string][]byte) error {
	earlier, _ := os.ReadFile(filepath.Join(dir, report.NumbersFile)) // there may be none
	for _, name := range report.FilesOf(earlier) {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777&^userMask); err != nil {
			return err
		}
		if err := saveFile(path, func(w io.Writer) error { _, err := w.Write(content); return err }); err != nil {
			return err
		}
	}
	return nil
}
