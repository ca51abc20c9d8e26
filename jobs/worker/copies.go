package worker

import (
	"context"
	"slices"
	"strings"

	"assay/agentrun"
	"assay/agentrun/sandbox"
	"assay/deploy/toolchain"
	"assay/jobs/library"
)

// redirectTools has the environment import the workspace's code, where it has a copy of the project.
func (j *job) redirectTools(ctx context.Context, tools []toolchain.Tool) ([]toolchain.Tool, error) {
	repo, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return j.Library.Redirect(ctx, repo, snapshot, tools)
}

// hideReleases keeps the agent from reading a release of the project, which may
// hold the answer. The trial records what had to stay readable.
func (j *job) hideReleases(ctx context.Context, spec *agentrun.Spec) ([]sandbox.Cover, error) {
	// What the project's install generated is put into the workspace, and is not the agent's work.
	spec.Ignore = slices.Clone(spec.Ignore)
	for _, t := range spec.Environment {
		for _, name := range t.Built {
			spec.Ignore = append(spec.Ignore, "/"+name)
		}
	}
	repo, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	programs := library.Programs{
		Environment: spec.Environment, Own: spec.Plugin.Tools, NoEnvironment: spec.Agent.NoEnvironment,
	}
	if spec.LanguageServer != nil {
		programs.Own = slices.Concat(programs.Own, spec.LanguageServer.Plugin.Tools)
	}
	hiding, err := j.Library.Hide(ctx, repo, snapshot, programs, j.progress(ctx))
	spec.Environment = hiding.Environment
	if len(hiding.Readable) > 0 {
		j.record.Provenance.Toolchain["readableReleases"] = strings.Join(hiding.Readable, "; ")
	}
	return hiding.Covers, err
}
