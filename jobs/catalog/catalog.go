// Package catalog says what a deployment knows about a benchmark's tasks
// before any run: whether each can run here, and what its audit showed.
package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"assay/artifacts/result"
	"assay/jobs/library"
	"assay/jobs/plan"
	"assay/plugins"
	"assay/plugins/sdk"
)

// Entry is a task, with what is known about it here.
type Entry struct {
	Task sdk.Task
	// PairKey and ClusterKey are those that its trials would have.
	PairKey, ClusterKey string
	// Facets are a copy of the task's own, to which [AddAudits] adds.
	Facets map[string]string
	// Provisioned is true if its repository is here.
	Provisioned bool
	// Unavailable says why it cannot run: the benchmark's reason, or that its commit was not found.
	Unavailable string
}

// Describe returns an entry for each of the given tasks of a set. It needs no database, and downloads nothing.
func Describe(l *library.Library, benchmark *plugins.Plugin, set sdk.TaskSet, tasks []sdk.Task) []Entry {
	var entries []Entry
	// Asking about a local repository reads its whole folder, and many tasks share one.
	provisioned := map[string]bool{}
	for _, t := range tasks {
		repo := library.Repository{Benchmark: benchmark, Name: t.Repository, Repository: set.Repositories[t.Repository]}
		if _, known := provisioned[t.Repository]; !known && t.Unavailable == "" {
			_, provisioned[t.Repository] = l.Stored(repo)
		}
		facets := map[string]string{}
		maps.Copy(facets, t.Facets)
		entries = append(entries, Entry{
			Task: t, PairKey: plan.PairKey(t), ClusterKey: repo.Pin(), Facets: facets,
			Provisioned: provisioned[t.Repository], Unavailable: cmp.Or(t.Unavailable, l.Missing(repo)),
		})
	}
	return entries
}

// Auditor has the results of audits. [plan.Planner] and [plan.Shipped] are such.
type Auditor interface {
	Audits(ctx context.Context, benchmark string, patterns []string) ([]plan.TaskAudit, error)
}

// AddAudits gives each audited task the facet [result.AuditFacet].
func AddAudits(ctx context.Context, auditor Auditor, benchmark string, entries []Entry) error {
	// The auditor refuses a benchmark of which no task can run, but its tasks must still be listed.
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Task.Unavailable == "" }) {
		return nil
	}
	audits, err := auditor.Audits(ctx, benchmark, nil)
	if err != nil {
		return err
	}
	statuses := map[string]*string{}
	for _, a := range audits {
		statuses[a.TaskKey] = a.Status
	}
	for _, e := range entries {
		if status := statuses[e.Task.Key]; status != nil {
			e.Facets[result.AuditFacet] = *status
		}
	}
	return nil
}
