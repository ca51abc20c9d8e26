// Command assay benchmarks refactoring agents. It reads the configuration and
// wires the other packages together, with a file for each subcommand.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"assay/agentrun/sandbox"
	"assay/cmd/assay/config"
	"assay/deploy/local"
	"assay/plugins"
)

// exitCode ends the process with a code, and no further message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	sandbox.MaybeInit(plugins.Module)
	local.MaybeKeep()
	// Under root the sandbox is another user, who must read what we install.
	// What is private is in folders that only we can enter.
	userMask = os.FileMode(syscall.Umask(0o022))
	// A closed pipe must not end us before the services and the run are put away.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := newRoot().ExecuteContext(ctx)
	// Ctrl-C in a long request, such as the one that creates a run, is no fault of the server's.
	if request, ok := errors.AsType[*url.Error](err); ok && errors.Is(request, context.Cause(ctx)) {
		err = request.Err
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "assay:", printable(err.Error()))
		os.Exit(1)
	}
}

// untilHangup also ends ctx when the terminal closes, unless nohup says otherwise.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// userMask is the umask that we were started with, for what we run for the user.
var userMask os.FileMode

// cli is what the subcommands share.
type cli struct {
	configFile string
	json       bool
	config     *config.Config
}

func newRoot() *cobra.Command {
	c := &cli{}
	root := &cobra.Command{
		Use:           "assay",
		Short:         "Benchmark refactoring agents: was the refactoring performed, and was behaviour preserved?",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := refuseEmptyLists(cmd); err != nil {
				return err
			}
			c.config, err = config.Load(c.configFile)
			return err
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n\nValid flags:\n%s", err, cmd.Flags().FlagUsages())
	})
	root.PersistentFlags().StringVar(&c.configFile, "config", "", "read this `file` instead of config.yaml")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print one JSON object")
	root.AddCommand(
		c.serveCommand(), c.runCommand(), c.runsCommand(), c.artifactCommand(), c.provisionCommand(),
		c.tasksCommand(), c.pluginsCommand(), c.storageCommand(), c.doctorCommand(),
		c.scoreCommand(), c.rescoreCommand(), c.auditCommand(), c.resumeCommand(), c.modelsCommand(),
		c.campaignCommand(), c.retrieveCommand(), c.ablationCommand(), c.tokenCommand(), c.ollamaCommand(),
		c.diffCommand(),
	)
	root.AddCommand(c.resultCommands()...)
	return root
}

func required(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}
