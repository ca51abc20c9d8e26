package main

import (
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"assay/deploy/ollama"
	"assay/jobs/providers"
)

// ownOllama starts nothing. It is the one that retrieval uses, so that there is one folder of models.
func (s *stack) ownOllama() *ollama.Own {
	// A wrong address in retrieval's settings does not bear on it.
	manager, _ := s.retrievalModels(nil)
	return manager.Own
}

func (s *stack) openOllama(own *ollama.Own) *providers.Ollama {
	o := providers.NewOllama(own)
	s.onClose(o.Close)
	return o
}

func (c *cli) ollamaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ollama COMMAND...",
		Short: "Run one of Ollama's commands, such as list, create or rm, on Assay's own Ollama",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, s := cmd.Context(), newStack(c.config, c.logger(c.config.Log.Level.Level), progress)
			defer s.close()
			own := s.ownOllama()
			if err := own.Install(ctx, progress); err != nil {
				return err
			}
			tool, err := own.Tool()
			if err != nil {
				return err
			}
			address, err := ollama.Server{Own: own}.Address(ctx)
			if err != nil {
				return err
			}
			run := exec.CommandContext(ctx, tool.Bin("ollama"), args...)
			run.Env = append(os.Environ(), "OLLAMA_HOST="+address.Host, "OLLAMA_MODELS="+own.Models())
			run.Stdin, run.Stdout, run.Stderr = os.Stdin, os.Stdout, os.Stderr
			err = run.Run()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return exitCode(max(1, exit.ExitCode()))
			}
			return err
		},
	}
	// The flags after the command are Ollama's.
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// checkOllama says what stands in for an Ollama that this machine lacks. It installs and starts nothing.
func (d *doctor) checkOllama(own *ollama.Own) {
	const when = "A run uses it if nothing listens at the provider's address on this machine."
	if tool, err := own.Tool(); err == nil {
		d.add("own Ollama", checkOK, tool.Version+", with its models in "+own.Models(), "")
	} else if errors.Is(err, os.ErrNotExist) {
		d.add("own Ollama", checkNote, "it is installed when it is first needed", when)
	} else {
		d.add("own Ollama", checkProblem, err.Error(), "")
	}
}
