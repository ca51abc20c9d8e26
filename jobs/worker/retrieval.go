package worker

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"assay/agentrun"
	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/rag"
	"assay/rag/chunk"
)

func (j *job) openIndex(ctx context.Context) (*rag.Index, error) {
	repo, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return nil, failure{result.ReasonProvisionFailed, err}
	}
	settings := j.run.Settings
	source := rag.Source{Name: repo.Pin(), Tree: snapshot.Tree, Dir: snapshot.Files()}
	chunker := chunk.Chunker(setup.Get(settings.Request.Setup).Chunker)
	ix, err := j.Engine.Ensure(ctx, source, chunker, settings.Retrieval.Profile, j.progress(ctx))
	return ix, unavailable(err)
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", setup.ErrUnavailable, err)
}

// index is the phase that retrieves for the task. Of the task it reads only the instruction.
func (j *job) index(ctx context.Context) error {
	defer j.countSetUp(time.Now())
	settings := j.run.Settings
	ix, err := j.openIndex(ctx)
	if err != nil {
		return j.setupFailure(err)
	}
	j.record.RetrievalIndexKey = &ix.Key
	found, err := ix.Retrieve(ctx, j.trial.Task.Task.Instruction, settings.Retrieval.Hits, j.progress(ctx))
	if err != nil {
		return j.setupFailure(unavailable(err))
	}
	injected := rag.Render(found.Hits, settings.Retrieval.Budget)

	file := filepath.Join(j.outDir, result.RetrievalContextFile)
	err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(injected), 0o644))
	for name, fields := range map[string]map[string]any{
		result.RetrievalQueriesFile: {"items": found.Queries},
		result.RetrievalHitsFile:    {"items": found.Hits},
		result.RetrievalProvenanceFile: {
			"profile": settings.Request.Retrieval.Profile, "navigation": settings.Request.Retrieval.Navigation,
			"index": ix.IndexInfo, "indexReused": ix.Reused, "stages": found.Stages,
			"budget": settings.Retrieval.Budget, "injectedCharacters": utf8.RuneCountInString(injected),
		},
	} {
		fields["formatVersion"] = rag.FormatVersion
		data, jsonErr := json.MarshalIndent(fields, "", "  ")
		err = errors.Join(err, jsonErr, os.WriteFile(filepath.Join(j.outDir, name), append(data, '\n'), 0o644))
	}
	return err
}

// offerRetrieval adds what the index phase found to the prompt, and binds the tools to the same index.
func (j *job) offerRetrieval(ctx context.Context, spec *agentrun.Spec) error {
	ix, err := j.openIndex(ctx)
	if err != nil {
		return err
	} else if ix.Key != result.OrZero(j.record.RetrievalIndexKey) {
		return unavailable(errors.New(
			"this worker has another embedder, or another version of Assay, than the one that retrieved for the task"))
	}
	if err := ix.Hold(ctx); err != nil {
		return unavailable(err)
	}
	injected, err := j.retrieved(ctx)
	if err != nil {
		return err
	}
	spec.Prompt += injected
	serve := func(ctx context.Context, note func(agentrun.RetrievalCall)) http.Handler {
		onCall := func(c rag.Call) {
			note(agentrun.RetrievalCall{
				Tool: c.Tool, Arguments: string(c.Arguments), Failed: c.Failed, Broken: c.Broken, Evidence: c,
			})
		}
		return ix.Handler(ctx, rag.ToolOptions{Navigation: j.run.Settings.Request.Retrieval.Navigation, OnCall: onCall})
	}
	spec.Retrieval = &agentrun.Retrieval{Tool: rag.SearchTool, Serve: serve}
	return nil
}

// retrieved reads back the text that the index phase stored, perhaps on another host.
func (j *job) retrieved(ctx context.Context) (string, error) {
	scratch, err := j.Library.Runtime.TempDir("retrieved")
	if err != nil {
		return "", err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	file := filepath.Join(scratch, "context.md")
	stored, _ := j.record.Artifact(result.RetrievalContextFile)
	if err := j.download(ctx, stored, file); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	return string(text), err
}

func (j *job) recordRetrieval(spec agentrun.Spec, out agentrun.Outcome) {
	if spec.Retrieval == nil {
		return
	}
	r := j.record
	injected := utf8.RuneCountInString(spec.Prompt) - utf8.RuneCountInString(j.trial.Task.Prompt)
	r.RetrievalPreInjected, r.RetrievalInjectedCharacters = new(injected > 0), &injected
	r.RetrievalInvocations = out.RetrievalCalls
	r.Provenance.PromptSHA256 = new(fmt.Sprintf("%x", sha256.Sum256([]byte(spec.Prompt))))
}
