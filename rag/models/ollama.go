package models

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"assay/deploy/loopback"
)

const startLimit = 2 * time.Minute

// server is an Ollama that this process started.
type server struct {
	client *api.Client
	ended  chan struct{}
}

// ollama returns the configured Ollama, or else our own, which it starts if that is not running.
func (m *Manager) ollama(ctx context.Context) (*api.Client, error) {
	if m.OllamaURL != "" {
		base, err := url.Parse(m.OllamaURL)
		return api.NewClient(base, http.DefaultClient), err
	}
	m.starting.Lock()
	defer m.starting.Unlock()
	if m.server != nil {
		select {
		case <-m.server.ended:
		default:
			return m.server.client, nil
		}
	}
	var err error
	if m.server, err = m.startOllama(ctx); err != nil {
		return nil, fmt.Errorf("start Ollama: %w", err)
	}
	return m.server.client, nil
}

// Ping checks that Ollama answers.
func (m *Manager) Ping(ctx context.Context) error {
	client, err := m.ollama(ctx)
	if err == nil {
		_, err = client.Version(ctx)
	}
	return err
}

func (m *Manager) startOllama(ctx context.Context) (*server, error) {
	tool, err := m.Tools.Lookup(ollamaTool)
	if err != nil {
		return nil, err
	}
	port, err := loopback.Reserve(0)
	if err != nil {
		return nil, err
	}
	defer port.Close()
	address := loopback.Address(port.Number)

	running, stop := context.WithCancel(m.life)
	cmd := exec.CommandContext(running, tool.Bin("ollama"), "serve")
	cmd.Env = []string{
		"HOME=" + m.Dir, "OLLAMA_MODELS=" + filepath.Join(m.Dir, "ollama"), "OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1",
		// Another process may be in the middle of a download there.
		"OLLAMA_NOPRUNE=1",
	}
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// On SIGTERM it ends its runners too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	said := &tail{}
	cmd.Stdout, cmd.Stderr = said, said

	s := &server{client: api.NewClient(&url.URL{Scheme: "http", Host: address}, http.DefaultClient), ended: make(chan struct{})}
	var exit error
	m.work.Go(func() {
		defer close(s.ended)
		defer stop()
		// Pdeathsig fires when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if exit = cmd.Run(); cmd.Process != nil {
			syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) //nolint:errcheck // usually no runner is left
		}
	})
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("it did not answer within %s", startLimit))
	defer cancel()
	for s.client.Heartbeat(ctx) != nil {
		select {
		case <-s.ended:
			return nil, fmt.Errorf("it ended (%w): %s", exit, bytes.TrimSpace(said.text))
		case <-ctx.Done():
			stop()
			return nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return s, nil
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-2000):]
	return len(p), nil
}

// ollamaName is what Ollama calls a model. One that is imported has its fingerprint as its tag.
func (m *Manager) ollamaName(w Weights) (string, error) {
	if w.Ollama != "" {
		return w.Ollama, nil
	}
	fingerprint, err := m.fingerprint(w, embedderFiles)
	return "assay/embedder:" + Digest(w.Name(), fingerprint)[:16], err
}

// served returns the digest of the weights that Ollama has under a name, or "".
func served(ctx context.Context, client *api.Client, name string) (string, error) {
	list, err := client.List(ctx)
	if err != nil {
		return "", fmt.Errorf("ask Ollama for its models: %w", err)
	}
	for _, have := range list.Models {
		if strings.EqualFold(model.ParseName(have.Name).String(), model.ParseName(name).String()) {
			return have.Digest, nil
		}
	}
	return "", nil
}

// serve gets a model into Ollama, unless it is there.
func (m *Manager) serve(ctx context.Context, w Weights, progress func(string)) error {
	client, err := m.ollama(ctx)
	if err != nil {
		return err
	}
	name, err := m.ollamaName(w)
	if err != nil {
		return err
	}
	if digest, err := served(ctx, client, name); err != nil || digest != "" {
		return err
	}
	if w.Ollama != "" {
		progress("pulling " + name)
		report := meter("pulling "+name, progress)
		err = client.Pull(ctx, &api.PullRequest{Model: name}, func(p api.ProgressResponse) error { report(p.Completed, p.Total); return nil })
	} else if err = m.fetch(ctx, w, embedderFiles, progress); err == nil {
		progress("importing " + w.Name() + " into Ollama")
		err = m.importModel(ctx, client, name, m.folder(w))
	}
	if err != nil {
		return fmt.Errorf("get %s into Ollama: %w", w.Name(), err)
	}
	return nil
}

func (m *Manager) importModel(ctx context.Context, client *api.Client, name, dir string) error {
	req := &api.CreateRequest{Model: name, Files: map[string]string{}}
	for _, file := range embedderFiles {
		sum, err := m.fileSum(filepath.Join(dir, file))
		if err != nil {
			return err
		}
		f, err := os.Open(filepath.Join(dir, file))
		if err != nil {
			return err
		}
		req.Files[file], err = sum, client.CreateBlob(ctx, sum, f)
		if f.Close(); err != nil {
			return err
		}
	}
	return client.Create(ctx, req, func(api.ProgressResponse) error { return nil })
}
