package models

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ollama/ollama/api"

	"assay/deploy/ollama"
)

// EmbedderName is what Ollama calls the embedders that were imported, before their tag.
const EmbedderName = "assay/embedder"

// ollama is the configured Ollama, or else Assay's own.
func (m *Manager) ollama() ollama.Server {
	if m.OllamaURL != "" {
		return ollama.Server{URL: m.OllamaURL}
	}
	return ollama.Server{Own: m.Own}
}

// Ping checks that Ollama answers.
func (m *Manager) Ping(ctx context.Context) error {
	_, err := m.ollama().Version(ctx)
	return err
}

// ollamaName is what Ollama calls a model. One that is imported has its fingerprint as its tag.
func (m *Manager) ollamaName(w Weights) (string, error) {
	if w.Ollama != "" {
		return w.Ollama, nil
	}
	fingerprint, err := m.fingerprint(w, embedderFiles)
	return EmbedderName + ":" + Digest(w.Name(), fingerprint)[:16], err
}

// ensureInOllama gets a model into Ollama, unless it is there.
func (m *Manager) ensureInOllama(ctx context.Context, w Weights, progress func(string)) error {
	if w.Ollama != "" {
		return m.ollama().Pull(ctx, w.Ollama, progress)
	}
	name, err := m.ollamaName(w)
	if err != nil {
		return err
	}
	if digest, err := m.ollama().Digest(ctx, name); err != nil || digest != "" {
		return err
	}
	if err = m.fetch(ctx, w, embedderFiles, progress); err == nil {
		progress("importing " + w.Name() + " into Ollama")
		err = m.importModel(ctx, name, m.folder(w))
	}
	if err != nil {
		return fmt.Errorf("get %s into Ollama: %w", w.Name(), err)
	}
	return nil
}

func (m *Manager) importModel(ctx context.Context, name, dir string) error {
	client, err := m.ollama().Client(ctx)
	if err != nil {
		return err
	}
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
		f.Close()
		if err != nil {
			return err
		}
	}
	return client.Create(ctx, req, func(api.ProgressResponse) error { return nil })
}
