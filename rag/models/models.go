// Package models provisions and runs the models of retrieval: an embedder and
// perhaps a rewriter in Ollama, and a cross-encoder in this process. Nothing
// is downloaded or started until it is asked for.
package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"assay/deploy/background"
	"assay/deploy/ollama"
	"assay/deploy/toolchain"
	"assay/rag/models/bert"
)

// runtimeTool must have the version of ONNX Runtime that the Go binding was built for.
var runtimeTool = toolchain.Spec{Name: "onnxruntime", Conda: []string{"onnxruntime-cpp=1.24.2=*cpu"}}

// ErrNotReady is wrapped by the answer for models that are not provisioned yet.
var ErrNotReady = errors.New("the retrieval models are not there yet")

// Options configure a [Manager].
type Options struct {
	Tools toolchain.Store
	// Dir holds the models, and may be shared by processes. The default is a folder among the tools.
	Dir string
	// OllamaURL names an Ollama to use. The default is to start one.
	OllamaURL string
	// HubURL replaces Hugging Face, and HubToken is sent to it.
	HubURL, HubToken string
	// Progress hears of all provisioning.
	Progress func(string)
}

// Manager has a process's models. It is safe for concurrent use.
type Manager struct {
	Options
	// Own is Assay's own Ollama, which serves the agents' models too.
	Own *ollama.Own

	tasks *background.Tasks
	sums  sync.Map

	loading  sync.Mutex
	encoders map[string]*bert.CrossEncoder
}

// New returns a manager, which must be closed.
func New(opts Options) *Manager {
	if opts.Dir == "" {
		opts.Dir = filepath.Join(opts.Tools.Dir, ".models")
	}
	return &Manager{
		Options: opts, Own: ollama.NewOwn(opts.Tools, opts.Dir),
		tasks: background.New(), encoders: map[string]*bert.CrossEncoder{},
	}
}

// Close ends downloads, and the Ollama that the manager started.
func (m *Manager) Close() error {
	m.tasks.Close()
	return m.Own.Close()
}

// State is how far a profile's models are.
type State string

// The values of [State].
const (
	Absent       State = "absent"
	Provisioning State = "provisioning"
	Failed       State = "failed"
	Ready        State = "ready"
)

// receipt is a file that exists once all that a profile needs has been fetched, and has worked.
func (m *Manager) receipt(p Profile) string {
	return filepath.Join(m.Dir, "ready",
		Digest(p.Embedder.Weights, p.Embedder.Dimensions, p.Reranker, p.Rewriter, m.OllamaURL, ollama.CPU, runtimeTool))
}

// State also gives the latest progress, or the cause of a failure. It starts nothing.
func (m *Manager) State(p Profile) (State, string) {
	progress, failure := m.tasks.Status(m.receipt(p))
	switch _, err := os.Stat(m.receipt(p)); {
	case err == nil:
		return Ready, ""
	case progress != "":
		return Provisioning, progress
	case failure != nil:
		return Failed, failure.Error()
	}
	return Absent, ""
}

// Require returns nil if the models are there. If not, it has them provisioned in the background, and says how that
// stands.
func (m *Manager) Require(p Profile) error {
	if state, _ := m.State(p); state == Ready {
		return nil
	}
	switch progress, failure := m.start(p).Status(); {
	case failure != nil:
		return fmt.Errorf("%w, and are being tried again after this: %w", ErrNotReady, failure)
	case progress != "":
		return fmt.Errorf("%w, and are being provisioned (%s)", ErrNotReady, progress)
	}
	return nil
}

// Provision waits until the models are there. If ctx ends first, the work goes on in the background.
func (m *Manager) Provision(ctx context.Context, p Profile, report func(string)) error {
	if state, _ := m.State(p); state == Ready {
		return nil
	}
	return m.start(p).Wait(ctx, report)
}

// start returns the task that is running for a profile, or a new one.
func (m *Manager) start(p Profile) *background.Task {
	return m.tasks.Start(m.receipt(p), "getting the retrieval models",
		func(ctx context.Context, progress func(string)) error {
			return m.provision(ctx, p, func(text string) {
				if m.Progress != nil {
					m.Progress(text)
				}
				progress(text)
			})
		})
}

func (m *Manager) provision(ctx context.Context, p Profile, progress func(string)) error {
	if err := os.MkdirAll(filepath.Dir(m.receipt(p)), 0o755); err != nil {
		return err
	}
	// One lock for all profiles, since they may share a model.
	lock := flock.New(filepath.Join(m.Dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another download: %w", err)
	}
	defer lock.Close()
	if _, err := m.Tools.Ensure(ctx, runtimeTool, progress); err != nil {
		return err
	}
	if m.OllamaURL == "" {
		if err := m.Own.Install(ctx, progress); err != nil {
			return err
		}
	}
	if err := m.fetch(ctx, p.Reranker, bert.Files, progress); err != nil {
		return err
	}
	for _, w := range []Weights{p.Embedder.Weights, p.Rewriter} {
		if w != (Weights{}) {
			if err := m.ensureInOllama(ctx, w, progress); err != nil {
				return err
			}
		}
	}
	progress("trying the retrieval models")
	set, err := m.load(ctx, p)
	if err == nil {
		_, err = set.Embed(ctx, []string{"a first text"})
	}
	if err == nil {
		_, err = set.Rerank(ctx, "a first query", []string{"a first text"})
	}
	if err != nil {
		return err
	}
	return os.WriteFile(m.receipt(p), nil, 0o644)
}

// Open returns a profile's models, and provisions them first if need be.
func (m *Manager) Open(ctx context.Context, p Profile, progress func(string)) (*Set, error) {
	for firstTry := true; ; firstTry = false {
		if err := m.Provision(ctx, p, progress); err != nil {
			return nil, err
		}
		set, err := m.load(ctx, p)
		if !firstTry || !errors.Is(err, os.ErrNotExist) {
			return set, err
		}
		// Something was deleted since it was provisioned.
		if err := os.RemoveAll(m.receipt(p)); err != nil {
			return nil, err
		}
	}
}
