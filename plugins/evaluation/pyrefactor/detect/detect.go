// Package detect lists the refactorings in a change to Python files.
//
// The change's matching has the renames and moves. This package looks inside each
// pair for the rest, and compares code as a [lang.Bag]. The rules here tolerate
// other edits in the same change; a verdict needs stricter ones.
package detect

import (
	"context"
	"fmt"

	"assay/plugins/lang"
	"assay/plugins/lang/python"
	"assay/plugins/lang/python/project"
)

// Result is what [Changes] saw.
type Result struct {
	Detections []lang.Refactoring
	// Skipped says, for each changed file that was left out in whole or in part, why.
	Skipped []string
	// Truncated is true if the change was too large to search in full.
	Truncated bool
}

// MaxDetections bounds the length of a [Result].
const MaxDetections = 2000

type pair struct {
	before, after *project.Def
	refactoring   string
}

type diff struct {
	Result
	budget
	pairs          []pair
	next, previous map[*project.Def]*project.Def
	removed, added map[project.Kind][]*project.Def
	bags           map[*project.Def]lang.Bag
}

// Changes looks at the change's Python files.
func Changes(ctx context.Context, change *lang.Change) (Result, error) {
	d := &diff{
		Result: Result{Detections: []lang.Refactoring{}},
		next:   map[*project.Def]*project.Def{}, previous: map[*project.Def]*project.Def{},
		bags:    map[*project.Def]lang.Bag{},
		removed: map[project.Kind][]*project.Def{}, added: map[project.Kind][]*project.Def{},
	}
	for _, step := range []func(){
		func() { d.load(change) }, d.findRenamesAndMoves, d.findCopies,
		d.findSplits, d.findExtractedClasses, d.findLocalChanges,
	} {
		step()
		if err := ctx.Err(); err != nil {
			return Result{}, fmt.Errorf("detect refactorings: %w", err)
		}
	}
	d.Truncated = d.Truncated || d.spent()
	return d.Result, nil
}

// load takes the definitions that were parsed from the matching.
func (d *diff) load(change *lang.Change) {
	matching := change.Match()
	d.Truncated = matching.Truncated
	for _, f := range change.In(python.Language{}) {
		if err := matching.Unread[f.Path]; err != nil {
			d.Skipped = append(d.Skipped, fmt.Sprintf("%s: %v", f.Path, err))
		}
	}
	before, after := project.Of(change.Before), project.Of(change.After)
	for _, p := range matching.Pairs {
		switch a, b := before.Def(p.Before), after.Def(p.After); {
		case p.ByNameOnly:
		case a != nil && b != nil:
			d.pairs, d.next[a], d.previous[b] = append(d.pairs, pair{a, b, p.Refactoring}), b, a
		case a != nil:
			d.removed[a.Kind] = append(d.removed[a.Kind], a)
		case b != nil:
			d.added[b.Kind] = append(d.added[b.Kind], b)
		}
	}
}

// At returns the place of d.
func At(d *project.Def) lang.Place { return lang.Place{File: d.Path, Name: d.Qual, Line: d.Node.Line} }

func (d *diff) report(kind string, from, to *project.Def) {
	d.reportName(kind, pair{before: from, after: to}, "", "")
}

func (d *diff) reportName(kind string, p pair, oldName, newName string) {
	if len(d.Detections) == MaxDetections {
		d.Truncated = true
		return
	}
	d.Detections = append(d.Detections, lang.Refactoring{
		Type: kind, From: At(p.before), To: At(p.after), OldName: oldName, NewName: newName,
	})
}

func (d *diff) bag(def *project.Def) lang.Bag {
	if d.bags[def] == nil {
		d.bags[def] = def.Code(nil)
	}
	return d.bags[def]
}
