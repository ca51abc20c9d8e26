package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/jobs/domain"
	"assay/plugins"
	"assay/plugins/sdk"
)

// Findings are what a benchmark could ship today.
type Findings struct {
	// Text is the content of the file.
	Text string
	// Audited counts the entries from audits here, and Kept those that came with the benchmark and still hold.
	Audited, Kept int
	// Missing has the pair keys of the tasks that have neither.
	Missing []string
}

// Findings gathers the findings on all of a benchmark's tasks, and runs nothing.
func (pl *Planner) Findings(ctx context.Context, benchmark string) (out Findings, _ error) {
	p, err := pl.PlanTasks(ctx, domain.RunRequest{Benchmark: benchmark})
	if err != nil {
		return out, err
	}
	if p.override.Passed != nil || len(p.override.Options) > 0 {
		return out, domain.Refusef("benchmark", "the overrides of %s change how it is judged, so findings made with "+
			"them would hold for nobody else; reset them in its settings", benchmark)
	}
	var findings []plugins.Finding
	out.Missing = []string{}
	for _, task := range p.Distinct().Tasks {
		subject, err := p.subject(task)
		if err != nil {
			return out, err
		}
		same := func(f plugins.Finding) bool { return f.Task == PairKey(task) && f.MadeOn == subject }
		if slices.ContainsFunc(findings, same) {
			continue // Modes that differ only in a capture's options, say, are audited apart.
		}
		// What keeps an untried task from building may be this machine's alone.
		if a, tree := p.storedAudit(task); a.Audited && !p.untried(task) {
			out.Audited++
			findings = append(findings, plugins.Finding{
				Task: PairKey(task), Status: *a.Status, Message: a.Message, Controls: a.Controls,
				MadeOn: subject, Tree: tree, Metrics: p.gateVersions,
			})
		} else if f, holds := p.shippedFinding(task); holds {
			out.Kept++
			findings = append(findings, f)
		} else {
			out.Missing = append(out.Missing, PairKey(task))
		}
	}
	if out.Audited == 0 {
		return out, domain.Refusef("benchmark", "no audit here has a finding on %s as it is today; "+
			"run assay audit %[1]s first", benchmark)
	}
	out.Text, err = plugins.FormatFindings(findings)
	return out, err
}

// subject describes a task as it is judged here, with the overrides.
func (p *Plan) subject(task sdk.Task) (plugins.Subject, error) {
	repo := p.repositories[task.Repository]
	task.Options, repo.Options = p.override.Outrank(task.Options), p.override.Outrank(repo.Options)
	return p.benchmark.Subject(repo, task)
}

// shippedFinding returns the benchmark's own finding on a task, if what it was made on is unchanged.
func (p *Plan) shippedFinding(task sdk.Task) (_ plugins.Finding, holds bool) {
	for _, f := range p.benchmark.Findings {
		if f.Task != PairKey(task) {
			continue
		}
		if subject, err := p.subject(task); err == nil && subject == f.MadeOn {
			// Files that are not provisioned cannot contradict it.
			return f, slices.Contains([]string{f.Tree, p.repositories[task.Repository].Tree, ""},
				p.provisioned(task.Repository))
		}
	}
	return plugins.Finding{}, false
}

// shippedAudit says where a finding is from, and names the metrics that have changed or joined since.
func (p *Plan) shippedAudit(task sdk.Task, f plugins.Finding) TaskAudit {
	var others []string
	for _, id := range slices.Sorted(maps.Keys(f.Metrics)) {
		if f.Metrics[id] != p.gateVersions[id] {
			others = append(others, fmt.Sprintf("version %s of %s", f.Metrics[id], id))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.gateVersions)) {
		if _, ran := f.Metrics[id]; !ran && len(f.Metrics) > 0 {
			others = append(others, "no stage "+id)
		}
	}
	origin := "This finding came with the benchmark"
	if len(others) > 0 {
		origin += ", and was made with " + strings.Join(others, " and ")
	}
	return TaskAudit{TaskKey: task.Key, Status: &f.Status, Controls: f.Controls, Message: origin + ". " + f.Message}
}
