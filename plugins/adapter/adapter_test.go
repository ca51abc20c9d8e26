package adapter_test

import (
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

func TestAPromptArrivesAsText(t *testing.T) {
	for prompt, want := range map[string]string{
		"--help \"$(id)\"\n": "--help \"$(id)\"\n",
		"Move a/b.py":        "Move a/b.py",
		"\n /exit":           "Task:\n\n /exit",
		"!ls":                "Task:\n!ls",
	} {
		argv, err := adapter.Trial{Prompt: prompt, Home: t.TempDir() + "/a home"}.Piped("cat", "-")
		require.NoError(t, err)
		got, err := exec.Command(argv[0], argv[1:]...).Output()
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	}
}

func TestAModuleRefusesWhatItCannotConfigure(t *testing.T) {
	module := adapter.Module(func(trial adapter.Trial) (sdk.Launch, error) {
		_, err := trial.Program("x", "bin/x")
		return sdk.Launch{}, err
	})
	for want, req := range map[string]sdk.Request{
		`op "evaluate"`:      {Op: sdk.OpEvaluate},
		sdk.VarContextTokens: {Op: sdk.OpLaunch},
		sdk.VarLSPLanguages: {
			Op: sdk.OpLaunch, Variables: map[string]string{sdk.VarContextTokens: "9000", sdk.VarSetup: sdk.SetupLSP},
		},
		"tool x has no bin/x": {
			Op: sdk.OpLaunch, Variables: map[string]string{sdk.VarContextTokens: "9000"},
			Tools: map[string]string{"x": t.TempDir()},
		},
	} {
		_, err := module(t.Context(), req, io.Discard)
		require.ErrorContains(t, err, want)
	}
}

func TestASetupsNameBecomesWhatItGives(t *testing.T) {
	for setup, want := range map[string][3]bool{
		sdk.SetupPlain: {}, sdk.SetupSubagents: {0: true}, sdk.SetupSelfCheck: {1: true}, sdk.SetupLSP: {2: true},
	} {
		var got [3]bool
		module := adapter.Module(func(trial adapter.Trial) (sdk.Launch, error) {
			got = [3]bool{trial.Subagents, trial.SelfCheck, trial.LSP != nil}
			return sdk.Launch{}, nil
		})
		variables := map[string]string{sdk.VarSetup: setup, sdk.VarContextTokens: "9000", sdk.VarLSPLanguages: "{}"}
		_, err := module(t.Context(), sdk.Request{Op: sdk.OpLaunch, Variables: variables}, io.Discard)
		require.NoError(t, err)
		require.Equal(t, want, got, setup)
	}
}
