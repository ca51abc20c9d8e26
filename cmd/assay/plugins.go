package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain"
	"assay/openapi/client"
	"assay/plugins"
	"assay/plugins/sdk"
)

func (c *cli) pluginsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugins",
		Short: "List the benchmarks, agents, metrics and language servers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.withServer(cmd.Context(), needCatalog, func(ctx context.Context, s server) error {
				list, err := decode[client.PluginList](s.ListPlugins(ctx))
				if err != nil {
					return err
				}
				return c.print(list, func(out *table) {
					out.row("KIND", "ID", "VERSION", "DESCRIPTION")
					for _, p := range list.Items {
						if p.Error != nil {
							p.Description = "BROKEN: " + *p.Error
						} else if p.Untried {
							p.Description = "UNTRIED: " + p.Description
						}
						out.row(p.Kind, p.ID, p.Version, p.Description)
					}
				})
			})
		},
	}
	cmd.AddCommand(c.pluginsCheckCommand(), c.pluginsInstallCommand())
	return cmd
}

func (c *cli) pluginsInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install KIND[/ID]...",
		Short: "Install the programs that plugins pin, into this home, ahead of a run",
		Example: "  assay plugins install agents lsp\n" +
			"  assay plugins install evaluation/refactoring_miner",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error { return c.installPlugins(cmd.Context(), names) },
	}
}

func (c *cli) installPlugins(ctx context.Context, names []string) error {
	s := newStack(c.config, c.logger(slog.LevelWarn), progress)
	defer s.close()
	if err := s.openLibrary(); err != nil {
		return err
	}
	var chosen []*plugins.Plugin
	for _, name := range names {
		kind, id, one := strings.Cut(name, "/")
		if !slices.Contains(sdk.Kinds(), sdk.Kind(kind)) {
			return fmt.Errorf("unknown kind %.100q; valid: %v", kind, sdk.Kinds())
		} else if one {
			p, err := s.library.Catalog.Get(sdk.Kind(kind), id)
			if err != nil {
				return err
			}
			chosen = append(chosen, p)
			continue
		}
		for _, p := range s.library.Catalog.All() {
			// A program that the user must supply is not one to install.
			local := slices.ContainsFunc(p.Tools, func(t sdk.Tool) bool { return len(t.Conda)+len(t.Maven) == 0 })
			if p.Kind == sdk.Kind(kind) && p.Err == nil && !local {
				chosen = append(chosen, p)
			}
		}
	}
	if c.config.Sandbox != sandbox.None {
		if _, err := s.tools().Ensure(ctx, toolchain.Bubblewrap, progress); err != nil {
			return err
		}
	}
	type item struct {
		Plugin  string `json:"plugin"`
		Tool    string `json:"tool"`
		Version string `json:"version"`
	}
	items := []item{}
	for _, p := range chosen {
		tools, err := s.library.Install(ctx, p.Tools, progress)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name(), err)
		}
		for _, tool := range tools {
			items = append(items, item{p.Name(), tool.Name, tool.Version})
		}
	}
	return c.print(map[string]any{"items": items}, func(out *table) {
		out.row("PLUGIN", "TOOL", "VERSION")
		for _, i := range items {
			out.row(i.Plugin, i.Tool, i.Version)
		}
	})
}
