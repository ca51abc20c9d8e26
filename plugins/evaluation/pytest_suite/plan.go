package pytestsuite

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

const maxListed = 100

func plan(ctx context.Context, req sdk.Request, opts options, log io.Writer) (*sdk.Plan, error) {
	if opts.Select == nil {
		return &sdk.Plan{Outputs: map[string]any{"scope": "whole"}}, nil
	}
	if len(req.Changes) == 0 {
		for _, name := range opts.Select.Smoke {
			if _, err := os.Stat(filepath.Join(req.Baseline, name)); err != nil {
				return nil, fmt.Errorf("select.smoke names %s, which the repository lacks", name)
			}
		}
		outputs := map[string]any{"scope": "smoke", "scopeFiles": opts.Select.Smoke}
		return &sdk.Plan{Selected: true, Units: opts.Select.Smoke, Outputs: outputs}, nil
	}
	project, err := openProject(ctx, req, opts)
	if err != nil {
		return nil, err
	}
	defer project.close()
	choice := project.Choose(opts.Select.Budget)
	fmt.Fprintf(log, "[assay: %d test files are chosen, and %d more that reach the change did not fit: %s]\n",
		len(choice.Files), len(choice.LeftOut), strings.Join(choice.Files, " "))
	return &sdk.Plan{Selected: true, Units: choice.Files, Outputs: map[string]any{
		"scope": "reaching", "scopeFiles": head(choice.Files), "scopeCut": len(choice.LeftOut) > 0,
		"scopeFilesLeftOut": len(choice.LeftOut), "unreached": head(choice.Unreached),
	}}, nil
}

func head(list []string) []string { return suite.Head(list, maxListed) }
