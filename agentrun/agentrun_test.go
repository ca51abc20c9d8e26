package agentrun

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func TestACrashedAgentLeavesItsTerminalAndItsPatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, `test -t 1 && cat "$ASSAY_PROMPT_FILE"; echo 'sum = 1' > shop.py
		mkdir __pycache__; echo x | tee __pycache__/shop.pyc notes.own > /dev/null; exit 3`)
	r.Agent.Ignore = []string{"*.own"}
	var live []string
	r.OnEvent = func(e Event) { live = append(live, e.Type) }
	out := r.run()

	require.Equal(t, []any{true, 3, false, false}, []any{out.Ran, out.ExitCode, out.TimedOut, out.Interrupted})
	require.Equal(t, result.Conformant, *out.Setup.SetupCompliance)
	require.Equal(t, r.Prompt, r.artifact(result.PromptFile))
	require.Equal(t, r.Prompt, r.printed())
	require.Regexp(t, `^assay-timing 1 120x40\n\d+ 0\n`, r.artifact(result.TimingFile))
	require.Regexp(t, `^diff --git a/shop.py b/shop.py\n(.*\n){4}-total = 1\n\+sum = 1\n$`,
		r.artifact(result.PatchFile))
	types, _ := r.events()
	require.Equal(t, []string{sdk.EventAgentStarted, sdk.EventAgentExited, sdk.EventPatchCaptured}, types)
	require.Equal(t, types, live)
}

func TestAnAgentIsEndedAtItsTimeLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sleep infinity")
	r.Timeout = time.Millisecond
	out := r.run()
	require.True(t, out.TimedOut)
	require.False(t, out.Interrupted)
	require.Empty(t, r.artifact(result.PatchFile))
}

func TestAStoppedAgentsWorkIsKept(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r := newRig(t, `echo 'sum = 1' > shop.py; ask "$(user ready)"; sleep infinity`)
	r.useModel(func(scripted.Request) scripted.Answer { stop(); return scripted.Answer{Text: "ok"} })
	out, err := r.try(ctx)
	require.NoError(t, err)
	require.True(t, out.Interrupted)
	require.False(t, out.TimedOut)
	require.Contains(t, r.artifact(result.PatchFile), "+sum = 1\n")
}

func TestAChangeThatIsTooLargeIsNotStoredAsThePatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, `echo 'sum = 1' > shop.py; seq 10000 > large`)
	r.MaxPatchBytes = 1000
	require.Contains(t, r.run().TooLarge, `the largest is "large"`)
	require.NoFileExists(t, filepath.Join(r.OutDir, result.PatchFile))
	require.Contains(t, r.artifact(result.PartialPatchFile), "+sum = 1\n")
}

func TestAFloodOfOutputKeepsItsStartAndItsEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, `seq 10000`)
	r.MaxTerminalBytes = 1000
	r.run()
	require.Regexp(t, `(?s)^1\n2\n.*bytes cut here.*9999\n10000\n$`, r.printed())
	_, data := r.events()
	require.Greater(t, data[sdk.EventAgentExited][0]["terminalBytesCut"], 50000.0)
}

func TestASecretIsInNoArtifact(t *testing.T) {
	t.Parallel()
	r := newRig(t, `echo "$TOKEN" | tee shop.py "file-$TOKEN"; env; ask "$(user "$TOKEN")"`)
	r.Secrets = map[string]string{"TOKEN": secret}
	r.useModel(func(req scripted.Request) scripted.Answer {
		return scripted.Answer{Text: req.Messages[0].Text, Tool: "sh", Arguments: map[string]string{"echo": secret}}
	})
	r.run()
	require.Contains(t, r.printed(), "TOKEN="+redacted)
	require.Contains(t, r.artifact(result.PatchFile), "+++ b/file-"+redacted)
	require.Equal(t, redacted, r.artifact(result.ResponseFile))
	require.NoError(t, fs.WalkDir(os.DirFS(r.OutDir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			require.NotContains(t, r.artifact(name), secret, name)
			require.NotContains(t, r.artifact(name), providerKey, name)
		}
		return err
	}))
}
