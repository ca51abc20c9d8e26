package ollama

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
	"golang.org/x/mod/semver"
	"golang.org/x/sys/unix"
)

const (
	// minVersion is the first release that can be told not to cut a prompt.
	minVersion = "0.12.6"
	loadLimit  = 20 * time.Minute
	// A context that the run did not pin is halved: down to minContext until the model loads, and down to ampleContext
	// until it leaves half of the memory free.
	minContext   = 8192
	ampleContext = 32768
)

var (
	outOfMemory = regexp.MustCompile(`(?i)requires more .*memory|out of memory|(unable|failed) to allocate`)
	cloudTag    = regexp.MustCompile(`(?i):([^/:]*-)?cloud$`)
)

// Model is a model, and how it is to be loaded.
type Model struct {
	Name          string
	ContextTokens int64
	// Briefly frees its memory a few seconds after each request, in place of Ollama's minutes.
	Briefly bool
}

// apply sets what decides how the model is loaded. A request that differs in it has the model loaded again.
func (m Model) apply(req *api.ChatRequest) *api.ChatRequest {
	if req.Options == nil {
		req.Options = map[string]any{}
	}
	req.Model, req.Options["num_ctx"], req.Truncate, req.Shift = m.Name, m.ContextTokens, new(false), new(false)
	if m.Briefly {
		req.KeepAlive = &api.Duration{Duration: 5 * time.Second}
	}
	return req
}

// Served is what Ollama says of a model that it has loaded.
type Served struct {
	ContextTokens int64
	Quantization  string
	// Digest is the model's, and Version is Ollama's.
	Digest, Version string
	Thinks          bool
	// memory is what the model takes outside the GPU, in bytes.
	memory int64
}

// InCloud reports whether Ollama only passes a model's requests on to its makers' service.
func InCloud(name string) bool {
	return cloudTag.MatchString(name)
}

// Check refuses a server that is away, or too old.
func (s Server) Check(ctx context.Context) (version string, err error) {
	version, err = s.Version(ctx)
	// A build from source calls itself 0.0.0.
	if err == nil && version != "0.0.0" && semver.IsValid("v"+version) &&
		semver.Compare("v"+version, "v"+minVersion) < 0 {
		err = fmt.Errorf("this Ollama is %s, which silently cuts a long prompt; upgrade it to %s or later",
			version, minVersion)
	}
	return version, err
}

// Load has the model loaded with exactly its context, or says why that cannot be.
func (s Server) Load(ctx context.Context, m Model) (Served, error) {
	served, err := s.load(ctx, m)
	switch {
	case err != nil && outOfMemory.MatchString(err.Error()):
		err = fmt.Errorf("%w; choose a smaller model, or fewer --context-tokens", err)
	case err == nil && served.ContextTokens != m.ContextTokens:
		err = fmt.Errorf("%s has a context of %d tokens in Ollama, and the run asks for %d; "+
			"leave out --context-tokens, or lower it", m.Name, served.ContextTokens, m.ContextTokens)
	}
	return served, err
}

// Fit loads the model with at most its context: less if the model has less, or if the memory cannot hold it.
func (s Server) Fit(ctx context.Context, m Model) (Served, error) {
	for {
		served, err := s.load(ctx, m)
		switch {
		case err != nil && outOfMemory.MatchString(err.Error()):
			if m.ContextTokens <= minContext {
				return served, fmt.Errorf("%w; choose a smaller model", err)
			}
			m.ContextTokens = max(minContext, m.ContextTokens/2)
		// The agent and the project's tests need memory too, and a test that is killed for it would fail the trial.
		case err == nil && s.isLocal() && served.memory > machineMemory()/2 && served.ContextTokens > ampleContext:
			m.ContextTokens = max(ampleContext, served.ContextTokens/2)
		default:
			return served, err
		}
	}
}

func machineMemory() int64 {
	var info unix.Sysinfo_t
	unix.Sysinfo(&info) //nolint:errcheck // it fails only for a bad pointer
	return int64(info.Totalram) * int64(info.Unit)
}

// load asks for no more context than the model was trained for, and returns what came of it.
func (s Server) load(ctx context.Context, m Model) (served Served, err error) {
	if served.Version, err = s.Check(ctx); err != nil {
		return served, err
	}
	if served.Digest, err = s.Digest(ctx, m.Name); err != nil {
		return served, err
	}
	client, err := s.Client(ctx)
	if err != nil {
		return served, err
	}
	ctx, cancel := context.WithTimeout(ctx, loadLimit)
	defer cancel()
	shown, err := client.Show(ctx, &api.ShowRequest{Model: m.Name})
	if err != nil {
		return served, fmt.Errorf("ask Ollama about %s: %w", m.Name, err)
	}
	served.Quantization = shown.Details.QuantizationLevel
	served.Thinks = slices.Contains(shown.Capabilities, model.CapabilityThinking)
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	if most, _ := shown.ModelInfo[architecture+".context_length"].(float64); most > 0 {
		m.ContextTokens = min(m.ContextTokens, int64(most))
	}
	// Another client may have the model replaced, or loaded its own way, before we have looked.
	for try := 0; try < 3 && served.ContextTokens != m.ContextTokens; try++ {
		err := client.Chat(ctx, m.apply(&api.ChatRequest{}), func(api.ChatResponse) error { return nil })
		if err != nil {
			return served, fmt.Errorf("load %s in Ollama with a context of %d tokens: %w", m.Name, m.ContextTokens, err)
		}
		running, err := loaded(ctx, client, m.Name, shown)
		if err != nil {
			return served, fmt.Errorf("ask Ollama what it has loaded: %w", err)
		}
		served.ContextTokens, served.memory = int64(running.ContextLength), running.Size-running.SizeVRAM
	}
	if served.ContextTokens == 0 {
		return served, fmt.Errorf("the context is unknown, since Ollama does not list %s as loaded", m.Name)
	}
	// More than was asked for does no harm, but the agent is not to count on it.
	served.ContextTokens = min(served.ContextTokens, m.ContextTokens)
	return served, nil
}

var weightsLine = regexp.MustCompile(`(?m)^FROM .*`)

// loaded finds a model among the running ones. Models with the same weights run as one, under the first one's name.
func loaded(
	ctx context.Context, client *api.Client, name string, shown *api.ShowResponse,
) (api.ProcessModelResponse, error) {
	running, err := client.ListRunning(ctx)
	if err != nil {
		return api.ProcessModelResponse{}, err
	}
	for _, r := range running.Models {
		if sameName(r.Name, name) {
			return r, nil
		}
	}
	for _, r := range running.Models {
		other, err := client.Show(ctx, &api.ShowRequest{Model: r.Name})
		if err == nil && weightsLine.FindString(other.Modelfile) == weightsLine.FindString(shown.Modelfile) {
			return r, nil
		}
	}
	return api.ProcessModelResponse{}, nil
}
