package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"assay/artifacts"
	"assay/deploy/toolchain"
)

func (c *cli) storageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "storage [COMMAND...]",
		Short: "Print what mc or aws s3 needs to read the evidence",
		Long: "Print what mc or aws s3 needs to read the evidence, as shell variables.\n\n" +
			"The embedded store runs only while an Assay process uses it. Given a command,\n" +
			"this keeps it running, and runs the command with those variables.",
		Example: "  eval \"$(assay storage)\"; mc ls assay/assay/runs/\n" +
			"  assay storage mc ls --recursive assay/assay/runs/",
		RunE: func(cmd *cobra.Command, args []string) error { return c.storage(cmd.Context(), args) },
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (c *cli) storage(ctx context.Context, command []string) error {
	s := newStack(c.config, c.logger(slog.LevelWarn), progress)
	opts, embedded, err := s.bucket(ctx)
	if err != nil {
		return err
	} else if embedded != nil {
		defer embedded.Close()
	}
	objects, err := artifacts.Open(ctx, opts)
	if err != nil {
		return err
	}
	if opts, err = objects.Access(ctx); err != nil {
		return err
	}
	// mc takes the keys in its URL as they are, not escaped.
	keys := strings.TrimSuffix(opts.AccessKey+":"+opts.SecretKey+":"+opts.SessionToken, ":")
	env := []string{
		"MC_HOST_assay=" + strings.Replace(opts.Endpoint, "://", "://"+keys+"@", 1),
		"AWS_ENDPOINT_URL=" + opts.Endpoint, "AWS_ACCESS_KEY_ID=" + opts.AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + opts.SecretKey, "AWS_DEFAULT_REGION=" + opts.Region, "AWS_REGION=" + opts.Region,
		// Even if empty: the shell may have one that belongs to other keys.
		"AWS_SESSION_TOKEN=" + opts.SessionToken,
	}
	var mc *string
	if tool, err := s.tools().Lookup(toolchain.MinIO); err == nil {
		mc = new(tool.Bin("mc"))
	}
	if len(command) > 0 {
		if command[0] == "mc" && mc != nil {
			command[0] = *mc // on Debian, mc is another program
		}
		return runForUser(command, env)
	}

	if embedded != nil && !embedded.Shared {
		progress("The embedded store stops with this command. " +
			"Start assay serve to keep it up, or put your command after assay storage.")
	}
	doc := struct {
		artifacts.Options
		Embedded bool    `json:"embedded"`
		MC       *string `json:"mc"`
	}{opts, embedded != nil, mc}
	return c.print(doc, func(out *table) {
		for _, entry := range env {
			name, value, _ := strings.Cut(entry, "=")
			out.line("export %s=%s", name, shellquote.Join(value))
		}
		out.line("# mc ls --recursive assay/%s/runs/\n# aws s3 ls --recursive s3://%[1]s/runs/", opts.Bucket)
		if mc != nil {
			out.line("# Assay's own mc is %q", *mc)
		}
	})
}

func runForUser(command, env []string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	syscall.Umask(int(userMask))
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exitCode(exit.ExitCode())
	}
	return err
}
