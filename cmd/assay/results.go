package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"assay/artifacts/archive"
	"assay/artifacts/report"
	"assay/artifacts/result"
	"assay/plugins/textfile"
)

func (c *cli) resultCommands() []*cobra.Command {
	return []*cobra.Command{
		c.compareCommand(), c.reportCommand(), c.exportCommand(), c.importCommand(), c.verifyCommand(),
	}
}

const sourcesHelp = "A SOURCE is the id of a run or a campaign, an archive, " +
	"or a CSV file, Assay's or the published study's."

// comparing adds the flags of a comparison, and returns what computes it.
func (c *cli) comparing(cmd *cobra.Command) func(ctx context.Context, sources []string) (report.Comparison, error) {
	var opts report.Options
	f := cmd.Flags()
	f.StringVar(&opts.Verdict, "verdict", "",
		"test and break down this `verdict`: passed, performed, preserved or verified (default verified)")
	f.StringSliceVar(&opts.By, "by", nil, "break the rate down by these `facets` (default those with 2 to 24 values)")
	f.StringVar(&opts.Split, "split", "", "count each value of this `facet` as a run of its own, such as mode")
	f.StringVar(&opts.Baseline, "baseline", "",
		"test the others against the run with this `id or letter` (default each against each)")
	return func(ctx context.Context, sources []string) (report.Comparison, error) {
		runs, err := c.readSources(ctx, sources)
		if err != nil {
			return report.Comparison{}, err
		}
		return report.Compare(runs, opts)
	}
}

// readSources starts a server only if a source is an id.
func (c *cli) readSources(ctx context.Context, sources []string) (report.Runs, error) {
	read, ids := make([]report.Runs, len(sources)), []int{}
	for i, source := range sources {
		var err error
		switch read[i], err = readFile(ctx, source); {
		case errors.Is(err, fs.ErrNotExist) && uuid.Validate(source) == nil:
			ids = append(ids, i)
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%.200q is neither a file nor the id of a run or a campaign", source)
		case err != nil:
			return nil, err
		}
	}
	if len(ids) == 0 {
		return slices.Concat(read...), nil
	}
	err := c.withServer(ctx, needStorage, func(ctx context.Context, s server) error {
		for _, i := range ids {
			in, err := body(s.GetTrialsCSV(ctx, sources[i]))
			if err != nil {
				return err
			}
			read[i], err = report.ReadCSV(sources[i], in)
			in.Close()
			if err != nil {
				return err
			}
		}
		return nil
	})
	return slices.Concat(read...), err
}

func readFile(ctx context.Context, path string) (runs report.Runs, err error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !archive.IsZIP(file) {
		return report.ReadCSV(path, textfile.Decode(file))
	}
	a, _, err := checkArchive(ctx, file)
	for i := 0; err == nil && i < len(a.Runs); i++ {
		facts := result.FactsOf(a.Runs[i].Settings, nil)
		err = a.Trials(a.Runs[i].ID, func(_ archive.Trial, t *result.Trial) error { runs.Add(t, facts); return nil })
	}
	return runs, err
}

func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return os.Open(path)
}

// openArchive reads only an archive's directory and manifest.
func openArchive(file *os.File) (*archive.Archive, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	a, err := archive.Open(file, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	_, err = file.Seek(0, io.SeekStart)
	return a, err
}

func checkArchive(ctx context.Context, file *os.File) (a *archive.Archive, trials int, err error) {
	if a, err = openArchive(file); err != nil {
		return nil, 0, err
	}
	if trials, err = a.Check(ctx); err != nil {
		return nil, 0, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return a, trials, nil
}
