package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"assay/agentrun/sandbox"
	"assay/cmd/assay/config"
	"assay/deploy/toolchain"
	"assay/openapi/client"
	"assay/plugins/check"
)

const (
	checkOK      = check.OK
	checkNote    = check.Note
	checkProblem = check.Problem

	outsideLimit = 15 * time.Second
	enoughDisk   = 3 << 30
)

type doctor struct {
	*stack
	findings check.Findings
}

func (c *cli) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Name what is missing on this machine, and its remedy",
		Long:  "Name what is missing on this machine, and its remedy. It installs nothing.",
		Args:  cobra.NoArgs,
		// A broken configuration is one of its findings.
		PersistentPreRunE: func(*cobra.Command, []string) error { return nil },
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			d := &doctor{}
			if c.config, err = config.Load(c.configFile); err != nil {
				d.add("configuration", checkProblem, err.Error(),
					"Correct that file; docs/configuration.md lists the keys.")
			} else {
				d.stack = newStack(c.config, c.logger(slog.LevelError), progress)
				d.examine(cmd.Context())
				d.checkServer(cmd.Context(), c)
				d.close()
			}
			return c.printFindings(d.findings, true)
		},
	}
}

// printFindings prints findings, and fails if one is a problem.
// toPaste says that a remedy of several lines holds commands.
func (c *cli) printFindings(findings check.Findings, toPaste bool) error {
	healthy := findings.Healthy()
	err := c.print(map[string]any{"ok": healthy, "items": findings}, func(out *table) {
		var long []string
		for _, k := range findings {
			out.row(k.Status, k.Name, k.Detail)
			if toPaste && strings.Contains(k.Remedy, "\n") {
				out.row("", "", "See below.")
				long = append(long, k.Remedy)
			} else if k.Remedy != "" {
				out.row("", "", k.Remedy)
			}
		}
		// Outside the table, so that commands can be pasted.
		for _, remedy := range long {
			out.line("\n%s", remedy)
		}
	})
	if err == nil && !healthy {
		return exitCode(1)
	}
	return err
}

func (d *doctor) add(name, status, detail, remedy string) {
	d.findings.Add(name, status, detail, remedy)
}

func (d *doctor) examine(ctx context.Context) {
	d.add("configuration", checkOK, cmp.Or(strings.Join(d.config.Files, ", "), "the defaults"), "")
	gitVersion, err := exec.CommandContext(ctx, "git", "version").Output()
	d.findings.AddResult("git", err, strings.TrimSpace(string(gitVersion)),
		"Install git with the system's package manager.")
	installer, err := toolchain.Installer()
	d.findings.AddResult("installer", err, installer, "")
	if !d.findings.AddResult("home", d.openLibrary(), d.config.Home, "") {
		return
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(d.config.Home, &disk); err == nil && disk.Bavail*uint64(disk.Bsize) < enoughDisk {
		d.add("disk", checkNote, humanize.IBytes(disk.Bavail*uint64(disk.Bsize))+" free in the home",
			"Free some space, or move ASSAY_HOME.")
	}

	if d.config.Sandbox == sandbox.None {
		d.add("sandbox", checkNote,
			"none: agents run with your files and your network, and no limit on processes, memory or disk holds",
			"Remove \"sandbox: none\" from config.yaml.")
	} else {
		d.checkSandbox(ctx)
	}
	d.checkStorage(ctx)
	d.checkRetrieval(ctx)

	for _, p := range d.library.Catalog.All() {
		if p.Err != nil {
			d.add("plugin "+p.Name(), checkNote, p.Err.Error(), "Correct or remove "+p.Dir)
		}
	}
	providers := d.config.ResolveProviders()
	for _, name := range providers.Names() {
		if p := providers[name]; p.Missing != "" {
			d.add("provider "+name, checkNote, "needs "+p.Missing+", in .env or the environment", "")
		} else {
			d.add("provider "+name, checkOK, p.PublicURL()+" (not contacted)", "")
		}
	}
}

func (d *doctor) checkSandbox(ctx context.Context) {
	err := d.library.Runtime.CheckInstalled(ctx)
	if refusal, ok := errors.AsType[*sandbox.StartError](err); ok {
		d.add("sandbox", checkProblem, refusal.Cause, refusal.Remedy)
	} else if errors.Is(err, sandbox.ErrNotInstalled) {
		d.add("sandbox", checkNote, err.Error()+", so the sandbox is untried",
			"Install the system's package bubblewrap, or the first assay serve or assay run installs its own.")
	} else if d.findings.AddResult("sandbox", err, "bubblewrap starts: "+d.library.Runtime.Bubblewrap(), "") {
		d.checkLimits(ctx)
	}
}

func (d *doctor) checkLimits(ctx context.Context) {
	limits := d.library.Runtime.Limits()
	if holds, err := d.library.Runtime.ProcessLimitHolds(ctx); !holds || err != nil {
		d.add("process limit", checkNote, "this kernel does not enforce it",
			"Limit the whole service instead, such as with systemd's TasksMax.")
	} else if os.Geteuid() == 0 {
		d.add("process limit", checkOK,
			fmt.Sprintf("%d, by the kernel; under root, all sandboxes share it", limits.Processes), "")
	} else {
		d.add("process limit", checkOK, fmt.Sprintf("%d, by the kernel", limits.Processes), "")
	}
	for _, limit := range []struct {
		name  string
		bytes int64
	}{{"memory", limits.MemoryBytes}, {"disk", limits.DiskBytes}} {
		if limit.bytes == 0 {
			d.add(limit.name+" limit", checkNote, "none", "Set limits."+limit.name+" in config.yaml.")
		} else {
			d.add(limit.name+" limit", checkOK,
				humanize.IBytes(uint64(limit.bytes))+", checked four times a second, so a burst can pass it", "")
		}
	}
}

func (d *doctor) installed(name string, spec toolchain.Spec) bool {
	_, err := d.tools().Lookup(spec)
	if err != nil {
		d.add(name, checkNote, spec.String()+" is not installed yet", "The first assay serve or assay run installs it.")
	}
	return err == nil
}

func (d *doctor) checkStorage(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, outsideLimit)
	defer cancel()
	if outside := d.config.Env.Get("ASSAY_DATABASE_URL") != ""; outside || d.installed("database", toolchain.Postgres) {
		remedy := "Read " + d.path("services/postgres/server.log")
		if outside {
			remedy = "Check ASSAY_DATABASE_URL, and that the server has pgvector; " +
				"or unset it to use the embedded database."
		}
		detail := "PostgreSQL with pgvector answers"
		db, err := d.openDatabase(ctx)
		if err == nil && db.Pooled {
			detail += ", behind a pooler, so Assay polls for news"
		}
		d.findings.AddResult("database", err, detail, remedy)
	}
	opts, err := d.config.ObjectStore()
	if err != nil || opts.Endpoint != "" || d.installed("object store", toolchain.MinIO) {
		remedy := "Read " + d.path("services/minio/server.log")
		if err != nil || opts.Endpoint != "" {
			remedy = "Check the ASSAY_S3_* variables, or unset them to use the embedded store."
		}
		var detail string
		objects, err := d.openObjects(ctx)
		if err == nil {
			detail = objects.String() + ", answers"
		}
		d.findings.AddResult("object store", err, detail, remedy)
	}
}

func (d *doctor) checkServer(ctx context.Context, c *cli) {
	url := cmp.Or(d.config.Env.Get("ASSAY_URL"), homeServer(d.config.Home))
	if url == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, outsideLimit)
	defer cancel()
	err := c.withServer(ctx, needCatalog, func(ctx context.Context, s server) error {
		_, err := decode[client.Health](s.GetReadiness(ctx))
		if err == nil {
			_, err = decode[client.ProviderList](s.ListProviders(ctx)) // needs the token
		}
		return err
	})
	d.findings.AddResult("server", err, url+" is ready",
		"Start assay serve there, or correct ASSAY_URL and ASSAY_TOKEN.")
}
