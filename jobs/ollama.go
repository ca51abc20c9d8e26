package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/deploy/background"
	"assay/deploy/ollama"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/rag/models"
)

// pullPatience is how long a request waits for a pull: enough to hear that a name is unknown.
const pullPatience = 3 * time.Second

// ErrNotPulled is wrapped by the refusal of a run whose model is on its way.
var ErrNotPulled = errors.New("the model is not in Ollama yet")

// Ollama gets the models of the providers whose dialect it is.
type Ollama struct {
	own   *ollama.Own
	pulls *background.Tasks
}

// NewOllama starts nothing. It must be closed before own is.
func NewOllama(own *ollama.Own) *Ollama { return &Ollama{own, background.New()} }

// Close ends its pulls.
func (o *Ollama) Close() error {
	o.pulls.Close()
	return nil
}

// runsLocally reports whether an Ollama has to hold the model, and not just pass its requests on.
func runsLocally(p Provider, model string) bool {
	return p.Dialect == gateway.Ollama && !ollama.InCloud(model)
}

func (o *Ollama) server(ctx context.Context, p Provider) ollama.Server {
	return o.own.Or(ctx, ollama.Server{URL: p.BaseURL, Key: p.Key})
}

// pull returns the download under way, or a new one. It ends at once if the model is there.
func (o *Ollama) pull(server ollama.Server, model string) *background.Task {
	key := server.URL + " " + model
	return o.pulls.Start(key, "getting "+model, func(ctx context.Context, progress func(string)) error {
		return server.Pull(ctx, model, progress)
	})
}

// Models lists the models of any provider. For an Ollama, those are the ones that have been pulled.
func (o *Ollama) Models(ctx context.Context, name string, p Provider) ([]string, error) {
	if p.Dialect != gateway.Ollama {
		return gateway.Models(ctx, p.Upstream(name))
	}
	list, err := o.server(ctx, p).List(ctx)
	ids := []string{}
	for _, m := range list {
		if !strings.HasPrefix(m.Name, models.EmbedderName+":") {
			ids = append(ids, m.Name)
		}
	}
	slices.Sort(ids)
	return ids, err
}

// PullModel returns the work of getting a model, or a [Refusal]. The download goes on if the work's context ends.
func (s *Service) PullModel(req ModelRequest) (func(context.Context, library.Progress) error, error) {
	p, err := s.Providers.Get(req.Provider)
	if err != nil {
		return nil, &Refusal{"provider", err}
	}
	return func(ctx context.Context, progress library.Progress) error {
		if !runsLocally(p, req.Model) {
			return nil
		}
		return s.Ollama.pull(s.Ollama.server(ctx, p), req.Model).Wait(ctx, progress)
	}, nil
}

// prepareModel has an Ollama pull and load a run's model, and freezes the context and the weights that it got.
func (s *Service) prepareModel(ctx context.Context, p *plan) error {
	req := &p.settings.Request
	provider := s.Providers[req.Provider]
	if !runsLocally(provider, req.Model) {
		return nil
	}
	server := s.Ollama.server(ctx, provider)
	if server.Own == nil {
		if _, err := server.Check(ctx); errors.Is(err, ollama.ErrKey) {
			return refusef("provider", "%s: %w. Put a valid key into the variable that providers.%[1]s.keyEnv names",
				req.Provider, err)
		} else if err != nil {
			return refusef("provider", "%s: %w. If %s is no Ollama, set providers.%[1]s.dialect to \"\"",
				req.Provider, err, provider.PublicURL())
		}
	}
	if err := s.requirePulled(ctx, server, req.Model); err != nil {
		return &Refusal{"model", err}
	}
	// A copy, since the runs of a campaign share theirs.
	sampling, load := result.OrZero(req.Sampling), server.Load
	if sampling.ContextTokens == nil {
		load = server.Fit
	}
	served, err := load(ctx, s.ollamaModel(server, *req))
	switch {
	case err != nil:
		return &Refusal{"model", err}
	case sampling.Quantization != "" && !strings.EqualFold(sampling.Quantization, served.Quantization):
		return refusef("sampling", "%s is quantized as %s, and the run pins %s; in Ollama the model's tag chooses that",
			req.Model, served.Quantization, sampling.Quantization)
	case sampling.ReasoningEffort != "" && sampling.ReasoningEffort != "none" && !served.Thinks:
		return refusef("sampling", "%s cannot think, so the run cannot pin a reasoning effort", req.Model)
	}
	sampling.ContextTokens = &served.ContextTokens
	req.Sampling, p.settings.ModelDigest = &sampling, served.Digest
	return nil
}

func (s *Service) requirePulled(ctx context.Context, server ollama.Server, model string) error {
	if digest, err := server.Digest(ctx, model); err != nil || digest != "" {
		return err
	}
	pull := s.Ollama.pull(server, model)
	// This server ends with its command, so there is no later.
	if s.Private {
		return pull.Wait(ctx, s.Progress)
	}
	soon, cancel := context.WithTimeoutCause(ctx, pullPatience, ErrNotPulled)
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

func (s *Service) ollamaModel(server ollama.Server, req domain.RunRequest) ollama.Model {
	return ollama.Model{
		Name: req.Model, ContextTokens: *cmp.Or(result.OrZero(req.Sampling).ContextTokens, new(gateway.DefaultContext)),
		// The worker starts an Ollama of its own, which may need this memory.
		Briefly: server.Own != nil && !slices.Contains(s.Roles, RoleAgent),
	}
}

// serveModel has an Ollama load a run's model just as it was frozen, and leads up to it.
// A worker on another machine may have to pull it first.
func (s *Service) serveModel(
	ctx context.Context, settings domain.Settings, up *gateway.Upstream, progress library.Progress,
) (ollama.Served, error) {
	req := settings.Request
	provider := s.Providers[req.Provider]
	if !runsLocally(provider, req.Model) {
		return ollama.Served{}, nil
	}
	server := s.Ollama.server(ctx, provider)
	digest, err := server.Digest(ctx, req.Model)
	if err == nil && digest == "" {
		err = s.Ollama.pull(server, req.Model).Wait(ctx, progress)
	}
	if err != nil {
		return ollama.Served{}, err
	}
	model := s.ollamaModel(server, req)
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
