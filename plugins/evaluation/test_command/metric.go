// Package testcommand is the metric test_command. It runs any project's tests,
// and reads each one's result from JUnit XML.
//
// The first run is of the patch as it is. A pass must then be repeated with the
// tests, their data and the runner's configuration as they were at baseline.
package testcommand

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/process"
	"assay/plugins/sdk"
)

const maxListed = 50

type options struct {
	Build    string   `json:"build"`
	Command  string   `json:"command"`
	Reports  []string `json:"reports"`
	Restore  []string `json:"restore"`
	Selected bool     `json:"selected"`
}

func readOptions(raw sdk.Options) (opts options, err error) {
	if err := raw.Decode(&opts); err != nil {
		return opts, err
	} else if strings.TrimSpace(opts.Command) == "" {
		return opts, errors.New("the option command is needed")
	}
	for _, pattern := range slices.Concat(opts.Reports, opts.Restore) {
		if !glob.Valid(pattern) {
			return opts, fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return opts, nil
}

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	shell := process.NewShell(req)
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()
	p := newProject(req, opts)
	patch := p.sortPatch()
	if err := patch.putBack(root); err != nil {
		return sdk.Response{}, err
	}

	var planted string
	switch req.Probe {
	case sdk.ProbeSource:
		if broken, err := p.breakSource(root); err != nil || !broken {
			return sdk.Response{Suite: &sdk.Suite{Unchecked: "it has no source in a known language."}}, err
		}
	case sdk.ProbeRunner:
		if planted, err = p.plant(root); err != nil || planted == "" {
			return sdk.Response{Suite: &sdk.Suite{Built: true, Complete: true}}, err
		}
	}

	r, err := runTests(ctx, shell, req, opts, log)
	if err != nil {
		return sdk.Response{}, err
	}
	suite := r.suite()
	if req.Probe == sdk.ProbeRunner {
		keepPlanted(suite, planted)
	} else if len(req.Changes) > 0 {
		patch.judge(suite)
		if why := p.reachedByUnloaded(patch.source); why != "" {
			suite.Unchecked = why
		}
	}
	return sdk.Response{Suite: suite}, nil
}
