package agentrun

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/plugins"
	"assay/plugins/sdk"
)

const launchLimit = time.Minute

// furnish puts the task into the box, and returns the variables that say where.
func (a *attempt) furnish(box *sandbox.Box, tree string) (map[string]string, error) {
	workspace, err := box.MountWritable(tree, "/workspace")
	if err != nil {
		return nil, err
	}
	box.UseTools(a.Environment)
	pluginDir, tools := box.MountPlugin(a.Plugin)
	vars := map[string]string{
		sdk.VarWorkspace: workspace, sdk.VarTaskKey: a.TaskKey, sdk.VarPluginDir: pluginDir,
		sdk.VarPrompt: a.Prompt, sdk.VarCommand: a.Command,
	}
	for name, prefix := range tools {
		vars[plugins.ToolVariable(name)] = prefix
	}

	show := func(variable, name string, content []byte) error {
		path := filepath.Join(a.scratch, name)
		vars[variable] = box.Mount(path, "/assay/"+name)
		return os.WriteFile(path, content, 0o644)
	}
	if a.Agent.SeesSolution {
		if err := show(sdk.VarSolutionFile, "solution.patch", a.Solution); err != nil {
			return nil, err
		}
	}
	return vars, show(sdk.VarPromptFile, result.PromptFile, []byte(a.Prompt))
}

// command works out how to start the agent, from its module or its manifest.
func (a *attempt) command(ctx context.Context, box *sandbox.Box, vars map[string]string) (sandbox.Command, error) {
	// One pass, so that a prompt that mentions a variable stays as it is.
	expand := func(text string) string {
		return plugins.VariablePattern.ReplaceAllStringFunc(text, func(ref string) string { return vars[ref[2:len(ref)-1]] })
	}
	c := sandbox.Command{Dir: vars[sdk.VarWorkspace], Env: maps.Clone(vars)}
	delete(c.Env, sdk.VarPrompt)
	delete(c.Env, sdk.VarCommand)
	c.Env["TERM"] = "xterm-256color"
	// On a terminal, git diff would wait for a key that nobody presses.
	c.Env["PAGER"] = "cat"
	for _, arg := range a.Agent.Command {
		c.Argv = append(c.Argv, expand(arg))
	}
	for name, value := range a.Agent.Env {
		c.Env[name] = expand(value)
	}

	if a.Plugin.HasModule() {
		req := sdk.Request{Op: sdk.OpLaunch, TaskKey: a.TaskKey, Workspace: c.Dir, Variables: vars}
		resp, err := box.Call(ctx, a.Plugin, req, launchLimit, io.Discard)
		if err != nil {
			return c, err
		}
		c.Argv = resp.Launch.Command
		maps.Copy(c.Env, resp.Launch.Env)
	}
	return c, nil
}
