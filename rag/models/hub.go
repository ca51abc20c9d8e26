package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"assay/deploy/background"
)

const (
	defaultHub = "https://huggingface.co"
	// stallLimit is how long a download may go without a byte.
	stallLimit = 5 * time.Minute
)

// embedderFiles are what Ollama needs to import a sentence-transformers model.
var embedderFiles = []string{
	"config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json", "tokenizer_config.json",
	"special_tokens_map.json", "model.safetensors",
}

// folder is where the files of a model from the hub, or from a path, are.
func (m *Manager) folder(w Weights) string {
	return cmp.Or(w.Path, filepath.Join(m.Dir, "hub", w.Hub, w.Revision))
}

// fetch downloads those of a model's files that are missing.
func (m *Manager) fetch(ctx context.Context, w Weights, files []string, progress func(string)) error {
	for _, name := range files {
		path := filepath.Join(m.folder(w), name)
		_, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) && w.Path == "" {
			address := strings.Join([]string{
				strings.TrimRight(cmp.Or(m.HubURL, defaultHub), "/"), w.Hub, "resolve", w.Revision, name,
			}, "/")
			err = m.download(ctx, address, path, background.Meter("downloading "+w.Hub, progress))
		}
		if err != nil {
			return fmt.Errorf("get %s of %s: %w", name, w.Name(), err)
		}
	}
	return nil
}

// download makes path appear whole, or not at all. The caller holds the lock.
func (m *Manager) download(ctx context.Context, address, path string, report func(done, total int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing arrived for %s", stallLimit)) })
	defer stalled.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if m.HubToken != "" {
		req.Header.Set("Authorization", "Bearer "+m.HubToken)
	}
	resp, err := http.DefaultClient.Do(req) //nolint:bodyclose // it is, but the linter loses it in the closure below
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the hub answered %s", resp.Status)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	part, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	hash, done := sha256.New(), int64(0)
	_, err = io.Copy(io.MultiWriter(part, hash, writerFunc(func(n int) {
		done += int64(n)
		stalled.Reset(stallLimit)
		report(done, resp.ContentLength)
	})), resp.Body)
	if err := errors.Join(err, part.Sync(), part.Close()); err != nil {
		return err
	}
	// The hub gives a large file's SHA-256 with the redirect to it.
	for r := resp; r != nil; r = r.Request.Response {
		if want := strings.Trim(r.Header.Get("X-Linked-Etag"), `"`); len(want) == 2*sha256.Size &&
			want != fmt.Sprintf("%x", hash.Sum(nil)) {
			return errors.New("it arrived damaged")
		}
	}
	return os.Rename(part.Name(), path)
}

type writerFunc func(n int)

func (f writerFunc) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}

// fingerprint tells apart the files of two models: by the commit, or else by their content.
func (m *Manager) fingerprint(w Weights, files []string) (string, error) {
	if w.Path == "" {
		return w.Revision, nil
	}
	var sums []string
	for _, name := range files {
		sum, err := m.fileSum(filepath.Join(w.Path, name))
		if err != nil {
			return "", err
		}
		sums = append(sums, sum)
	}
	return Digest(sums), nil
}

// fileSum reads a file again only if it has changed.
func (m *Manager) fileSum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	key := fmt.Sprint(path, info.Size(), info.ModTime())
	if sum, known := m.sums.Load(key); known {
		return sum.(string), nil
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return "", err
	}
	sum := fmt.Sprintf("sha256:%x", hash.Sum(nil))
	m.sums.Store(key, sum)
	return sum, nil
}
