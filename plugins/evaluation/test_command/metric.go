// Package testcommand is the metric test_command. It runs any project's tests,
// and reads each one's result from JUnit XML.
//
// The first run is of the patch as it is. A pass must then be repeated with the
// tests, their data and the runner's configuration as they were at baseline.
package testcommand

import (
	"context"
	"io"
	"os"

	"assay/plugins/process"
	"assay/plugins/sdk"
)

const maxListed = 50

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	shell := process.NewShell(req)
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	p := newProject(req, opts)
	if req.Op == sdk.OpPlan {
		plan, err := p.plan(ctx, log)
		return sdk.Response{Plan: plan}, err
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()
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

	r, err := runScope(ctx, shell, req, opts, log)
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
