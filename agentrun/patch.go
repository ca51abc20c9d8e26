package agentrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func (a *attempt) captureOptions(maxBytes int64, scratch string, live bool) workspace.CaptureOptions {
	opts := workspace.CaptureOptions{Ignore: a.ignore, MaxBytes: maxBytes, Scratch: scratch, Live: live}
	if !a.secrets.Idle() {
		// Stages judge the stored patch, so redacting it also keeps the secrets out of their logs.
		opts.Rewrite = a.patchSecrets
	}
	if a.LanguageServer != nil {
		// The server rewrites its project files, which some repositories have committed. That is not the agent's
		// change.
		opts.Disregard = a.LanguageServer.Ignore
	}
	return opts
}

func (a *attempt) capture(ctx context.Context) (workspace.Captured, error) {
	patch := filepath.Join(a.OutDir, result.PatchFile)
	c, err := a.tree.Capture(ctx, patch, a.captureOptions(a.MaxPatchBytes, a.scratch, false))
	if err != nil {
		return c, errors.Join(fmt.Errorf("capture the patch: %w", err), os.RemoveAll(patch))
	}
	c.TooLarge = a.secrets.Replace(c.TooLarge)
	for i, name := range c.Ignored {
		c.Ignored[i] = a.secrets.Replace(name)
	}
	a.events.add(sdk.EventPatchCaptured, map[string]any{
		"tooLarge": c.TooLarge, "unstorable": c.Unstorable, "ignored": c.Ignored,
		"keptThoughIgnored": c.KeptThoughIgnored,
	})
	if c.TooLarge != "" {
		return c, os.Rename(patch, filepath.Join(a.OutDir, result.PartialPatchFile))
	}
	return c, nil
}
