package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"assay/openapi/client"
)

// savedFindings is what audit --save prints.
type savedFindings struct {
	File    string   `json:"file"`
	Audited int64    `json:"audited"`
	Kept    int64    `json:"kept"`
	Missing []string `json:"missing"`
}

// saveFindings writes the file that a benchmark ships.
func (c *cli) saveFindings(ctx context.Context, benchmark, path string) error {
	if path == "" {
		return errors.New("--save needs the name of a file, or - for stdout")
	}
	// The file is begun only afterwards: a stray one in the plugin's folder would make the findings lapse.
	var f client.Findings
	err := c.withServer(ctx, needStorage, func(ctx context.Context, s server) (err error) {
		f, err = decode[client.Findings](s.GetFindings(ctx, benchmark))
		return err
	})
	if err != nil {
		return err
	}
	err = saveFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, f.Text)
		return err
	})
	if err != nil || path == "-" {
		return err
	}
	return c.print(savedFindings{path, f.Audited, f.Kept, f.Missing}, func(out *table) {
		out.line("Wrote %s. Findings from audits here: %d. Kept from the benchmark: %d.", path, f.Audited, f.Kept)
		if len(f.Missing) > 0 {
			out.line("Tasks without a finding (%d): %.500s", len(f.Missing), strings.Join(f.Missing, ", "))
		}
	})
}
