package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/deploy/ollama"
	"assay/jobs/domain"
	"assay/jobs/library"
)

// pullWait is how long a request waits for a pull: enough to hear that a name is unknown.
const pullWait = 3 * time.Second

// ErrNotPulled is wrapped by the refusal of a run whose model is on its way.
var ErrNotPulled = errors.New("the model is not in Ollama yet")

// Local pulls and loads the models that an Ollama has to hold. For any other model it does nothing.
type Local struct {
	Providers Providers
	Ollama    *Ollama
	Process   domain.Process
	// Progress tells of a download that a submission has to wait for.
	Progress library.Progress
}

// Pull returns the work of getting a model, or a [domain.Refusal]. The download goes on if the work's context ends.
func (l *Local) Pull(provider, model string) (func(context.Context, library.Progress) error, error) {
	p, err := l.Providers.Get(provider)
	if err != nil {
		return nil, domain.Refuse("provider", err)
	}
	return func(ctx context.Context, progress library.Progress) error {
		if !p.RunsLocally(model) {
			return nil
		}
		return l.Ollama.pull(l.Ollama.server(ctx, p), model).Wait(ctx, progress)
	}, nil
}

// Prepare has an Ollama pull and load a run's model, and freezes the context and the weights that it got.
func (l *Local) Prepare(ctx context.Context, settings *domain.Settings) error {
	req := &settings.Request
	provider := l.Providers[req.Provider]
	if !provider.RunsLocally(req.Model) {
		return nil
	}
	server := l.Ollama.server(ctx, provider)
	if server.Own == nil {
		if _, err := server.Check(ctx); errors.Is(err, ollama.ErrKey) {
			return domain.Refusef("provider",
				"%s: %w. Put a valid key into the variable that providers.%[1]s.keyEnv names",
				req.Provider, err)
		} else if err != nil {
			return domain.Refusef("provider", "%s: %w. If %s is no Ollama, set providers.%[1]s.dialect to \"\"",
				req.Provider, err, provider.PublicURL())
		}
	}
	if err := l.requirePulled(ctx, server, req.Model); err != nil {
		return domain.Refuse("model", err)
	}
	// A copy, since the runs of a campaign share theirs.
	sampling, load := result.OrZero(req.Sampling), server.Load
	if sampling.ContextTokens == nil {
		load = server.Fit
	}
	served, err := load(ctx, l.ollamaModel(server, *req))
	switch {
	case err != nil:
		return domain.Refuse("model", err)
	case sampling.Quantization != "" && !strings.EqualFold(sampling.Quantization, served.Quantization):
		return domain.Refusef("sampling",
			"%s is quantized as %s, and the run pins %s; in Ollama the model's tag chooses that",
			req.Model, served.Quantization, sampling.Quantization)
	case sampling.ReasoningEffort != "" && sampling.ReasoningEffort != "none" && !served.Thinks:
		return domain.Refusef("sampling", "%s cannot think, so the run cannot pin a reasoning effort", req.Model)
	}
	sampling.ContextTokens = &served.ContextTokens
	req.Sampling, settings.ModelDigest = &sampling, served.Digest
	return nil
}

func (l *Local) requirePulled(ctx context.Context, server ollama.Server, model string) error {
	if digest, err := server.Digest(ctx, model); err != nil || digest != "" {
		return err
	}
	pull := l.Ollama.pull(server, model)
	// A command's own server ends with it, so no download could go on in the background.
	if l.Process.Private() {
		return pull.Wait(ctx, l.Progress)
	}
	soon, cancel := context.WithTimeoutCause(ctx, pullWait, ErrNotPulled)
	defer cancel()
	if err := pull.Wait(soon, func(string) {}); !errors.Is(err, ErrNotPulled) {
		return err
	}
	progress, before := pull.Status()
	switch {
	case progress == "":
		return before
	case before != nil:
		return fmt.Errorf("%w, and is being tried again after this: %w", ErrNotPulled, before)
	}
	return fmt.Errorf("%w; submit again when it has come (%s)", ErrNotPulled, progress)
}

func (l *Local) ollamaModel(server ollama.Server, req domain.RunRequest) ollama.Model {
	return ollama.Model{
		Name: req.Model, ContextTokens: *cmp.Or(result.OrZero(req.Sampling).ContextTokens, new(gateway.DefaultContext)),
		// The worker starts an Ollama of its own, which may need this memory.
		Briefly: server.Own != nil && !l.Process.Has(domain.RoleAgent),
	}
}

// Serve has an Ollama load a run's model just as it was frozen, and points up at it.
// A worker on another machine may have to pull it first.
func (l *Local) Serve(
	ctx context.Context, settings domain.Settings, up *gateway.Upstream, progress library.Progress,
) (ollama.Served, error) {
	req := settings.Request
	provider := l.Providers[req.Provider]
	if !provider.RunsLocally(req.Model) {
		return ollama.Served{}, nil
	}
	server := l.Ollama.server(ctx, provider)
	digest, err := server.Digest(ctx, req.Model)
	if err == nil && digest == "" {
		err = l.Ollama.pull(server, req.Model).Wait(ctx, progress)
	}
	if err != nil {
		return ollama.Served{}, err
	}
	model := l.ollamaModel(server, req)
	served, err := server.Load(ctx, model)
	if err != nil {
		return ollama.Served{}, err
	}
	if settings.ModelDigest != "" && served.Digest != settings.ModelDigest {
		return ollama.Served{}, fmt.Errorf("%s was %.12s in Ollama when the run was submitted, and is %.12s now; "+
			"put that model back, or restart the run", req.Model, settings.ModelDigest, served.Digest)
	}
	up.Wrap = func(next http.RoundTripper) http.RoundTripper { return server.Transport(model, next) }
	return served, nil
}
