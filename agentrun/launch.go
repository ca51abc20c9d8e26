package agentrun

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"assay/agentrun/gateway"
	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/plugins"
	"assay/plugins/sdk"
)

const launchLimit = time.Minute

// expand makes one pass, so that a prompt that mentions a variable stays as it is.
func expand(text string, vars map[string]string) string {
	return plugins.VariablePattern.ReplaceAllStringFunc(text, func(ref string) string {
		return vars[ref[2:len(ref)-1]]
	})
}

// mountTask puts the task into the box, and returns the variables that say where.
func (a *attempt) mountTask(box *sandbox.Box) (map[string]string, error) {
	var err error
	workspace := box.MountCheckout(a.tree, "/workspace")
	box.UseTools(a.Environment)
	box.Cover(a.Covers)
	pluginDir, tools := box.MountPlugin(a.Plugin)
	vars := map[string]string{
		sdk.VarWorkspace: workspace, sdk.VarTaskKey: a.TaskKey, sdk.VarPluginDir: pluginDir,
		sdk.VarPrompt: a.Prompt, sdk.VarCommand: a.Command, sdk.VarSetup: a.Setup,
	}
	for name, prefix := range tools {
		vars[plugins.ToolVariable(name)] = prefix
	}
	if a.Retrieval != nil {
		vars[sdk.VarMCPURL] = a.mcpURL
	}
	if a.LanguageServer != nil {
		languages, _ := json.Marshal(a.LanguageServer.Languages) // plain strings
		vars[sdk.VarLSPLanguages] = string(languages)
		if vars[sdk.VarLSPCommand], err = a.mountLSP(box); err != nil {
			return nil, err
		}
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

func (a *attempt) connectGateway(box *sandbox.Box, gw *gateway.Gateway, vars map[string]string) error {
	origin, err := box.Serve(gw)
	wire := gateway.ChooseWire(a.Agent.Wires, a.Gateway.Wires)
	maps.Copy(vars, map[string]string{
		sdk.VarModel:         cmp.Or(a.Gateway.DeployedModel, a.Gateway.Model),
		sdk.VarGatewayOrigin: origin, sdk.VarGatewayURL: origin + "/v1", sdk.VarGatewayKey: gw.Token(),
		sdk.VarWire:          string(wire),
		sdk.VarContextTokens: strconv.FormatInt(a.Gateway.Serving.Told(a.Gateway.Sampling), 10),
	})
	return err
}

func (a *attempt) connectHosts(ctx context.Context, box *sandbox.Box, env map[string]string) error {
	proxy, err := box.Serve(&egress{ctx: ctx, allowed: a.Agent.Hosts, events: a.events, logged: map[string]bool{}})
	for name, value := range map[string]string{"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"} {
		env[name], env[strings.ToUpper(name)] = value, value
	}
	return err
}

// command works out how to start the agent, from its module or its manifest.
func (a *attempt) command(ctx context.Context, box *sandbox.Box, gw *gateway.Gateway) (sandbox.Command, error) {
	vars, err := a.mountTask(box)
	if err == nil && gw != nil {
		err = a.connectGateway(box, gw, vars)
	}
	if err != nil {
		return sandbox.Command{}, err
	}
	c := sandbox.Command{Dir: vars[sdk.VarWorkspace], Env: maps.Clone(vars)}
	delete(c.Env, sdk.VarPrompt)
	delete(c.Env, sdk.VarCommand)
	c.Env["TERM"] = "xterm-256color"
	// On a terminal, a pager or an editor would wait for a key that nobody presses.
	c.Env["PAGER"], c.Env["EDITOR"] = "cat", "true"
	maps.Copy(c.Env, a.Secrets)
	if len(a.Agent.Hosts) > 0 {
		if err := a.connectHosts(ctx, box, c.Env); err != nil {
			return c, err
		}
	}
	for _, arg := range a.Agent.Command {
		c.Argv = append(c.Argv, expand(arg, vars))
	}
	for name, value := range a.Agent.Env {
		c.Env[name] = expand(value, vars)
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
