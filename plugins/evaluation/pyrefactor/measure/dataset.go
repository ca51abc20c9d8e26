package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

type commit struct {
	Repository string `json:"repository"`
	ID         string `json:"sha1"`
	Labels     []struct {
		Type        string `json:"type"`
		Description string `json:"description"`
		Validation  string `json:"validation"`
	} `json:"refactorings"`
}

func readJSON(file string, v any) error {
	data, err := os.ReadFile(filepath.Clean(file))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("read %s: %w", file, err)
	}
	return nil
}

func (c commit) project() string { return strings.TrimSuffix(path.Base(c.Repository), ".git") }

// heldOut splits the commits by their id, which says nothing about their content.
func (c commit) heldOut() bool {
	digit, err := strconv.ParseUint(c.ID[max(len(c.ID)-1, 0):], 16, 8)
	return err == nil && digit%3 == 0
}

// trees are the two sides of a commit, which hold only the files that it touches.
type trees struct {
	before, after string
	paths         []string
}

func (c commit) trees(dir string) (trees, error) {
	var files struct {
		Parent string   `json:"parentCommitId"`
		Before []string `json:"filesBefore"`
		After  []string `json:"filesCurrent"`
	}
	stem := filepath.Join(dir, "commits", c.project()+"-")
	if err := readJSON(stem+c.ID+".json", &files); err != nil {
		return trees{}, err
	}
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(files.Before, files.After))))
	paths = slices.DeleteFunc(paths, func(p string) bool { return !strings.HasSuffix(p, ".py") })
	return trees{stem + files.Parent, stem + c.ID, paths}, nil
}

func (t trees) request() sdk.Request {
	req := sdk.Request{Op: sdk.OpEvaluate, Baseline: t.before, Workspace: t.after}
	for _, p := range t.paths {
		req.Changes = append(req.Changes, sdk.Change{Path: p})
	}
	return req
}

func (t trees) detect(ctx context.Context) (detect.Result, error) {
	change, done, err := languages.Open(ctx, t.request())
	if err != nil {
		return detect.Result{}, err
	}
	defer done()
	return detect.Changes(ctx, change)
}
