package rag

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/languages"
	"assay/rag/corpus"
)

// Limits of an answer to a tool.
const (
	maxAnswerCharacters = 20_000
	maxReadLines        = 400
	maxReferences       = 100
)

// Read shows lines of an indexed file. A zero stands for its start or its end.
func (ix *Index) Read(ctx context.Context, name string, start, end int) (string, error) {
	// Agents often give the path that their sandbox has.
	f, found := ix.corpus.Find(strings.TrimPrefix(path.Clean(name), "/workspace/"))
	if !found {
		return "", invalidf("the index has no file %.200q; it has the %s files, by their path from the project's root",
			name, languages.Names("and"))
	}
	file := ix.corpus.Files[f]
	start, end = cmp.Or(start, 1), min(cmp.Or(end, file.Lines), file.Lines)
	if start < 1 || end < start {
		return "", invalidf("that range is empty; %s has %d lines, counted from 1", file.Path, file.Lines)
	}
	texts, err := ix.texts(ctx, []int{f})
	if err != nil {
		return "", err
	}
	end = min(end, start+maxReadLines-1)
	h := Hit{Path: file.Path, StartLine: start, EndLine: end, lines: strings.Split(texts[f], "\n")[start-1 : end]}
	return fmt.Sprintf("%sThe file has %d lines.", h.block(maxAnswerCharacters), file.Lines), nil
}

// splitName takes Owner.name apart.
func splitName(dotted string) (owner, name string, err error) {
	dotted = strings.TrimSuffix(strings.TrimSpace(dotted), "()")
	at := strings.LastIndex(dotted, ".")
	owner, name = dotted[:max(at, 0)], dotted[at+1:]
	if name == "" || !mentions(name, name) {
		return "", "", invalidf("%.200q is not a name; give one such as parse or Reader.parse", dotted)
	}
	return owner, name, nil
}

// Definitions shows where a name is defined. Its class or module may come first, with a dot.
func (ix *Index) Definitions(ctx context.Context, dotted string) (string, error) {
	owner, name, err := splitName(dotted)
	if err != nil {
		return "", err
	}
	found := slices.DeleteFunc(slices.Clone(ix.corpus.Defined(name)), func(d corpus.Definition) bool {
		module := strings.ReplaceAll(corpus.Module(ix.corpus.Files[d.File].Path), "/", ".")
		full := strings.TrimSuffix("."+module+"."+d.Owner, ".")
		return owner != "" && !strings.HasSuffix(full, "."+owner)
	})
	var hits []Hit
	for _, d := range found[:min(len(found), MaxHits)] {
		texts, err := ix.texts(ctx, []int{d.File})
		if err != nil {
			return "", err
		}
		lines := strings.Split(texts[d.File], "\n")[d.Lead-1 : d.End]
		hits = append(hits, Hit{
			Path: ix.corpus.Files[d.File].Path, StartLine: d.Lead, EndLine: d.End, lines: lines,
			focus: d.Start - d.Lead,
		})
	}
	return Render(hits, maxAnswerCharacters) + tally("definitions", len(hits), len(found)), nil
}

// References lists the lines that have a name. It goes by spelling, and resolves no types.
func (ix *Index) References(ctx context.Context, dotted string) (string, error) {
	_, name, err := splitName(dotted)
	if err != nil {
		return "", err
	}
	var files []int
	for _, id := range ix.corpus.Mentions(name) {
		files = append(files, ix.corpus.Chunks[id].File)
	}
	files = slices.Compact(files)
	texts, err := ix.texts(ctx, files)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	found := 0
	for _, f := range files {
		for i, line := range strings.Split(texts[f], "\n") {
			if mentions(line, name) {
				found++
				if found <= maxReferences {
					fmt.Fprintf(&out, "%s:%d: %s\n", ix.corpus.Files[f].Path, i+1, squeeze(line, 160))
				}
			}
		}
	}
	return out.String() + tally("lines", min(found, maxReferences), found), nil
}

func tally(what string, shown, found int) string {
	if shown < found {
		return fmt.Sprintf("These are the first %d of %d %s.", shown, found, what)
	}
	return fmt.Sprintf("Found: %d.", found)
}
