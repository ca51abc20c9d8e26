package plan

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"assay/artifacts/result"
	"assay/evalstages"
	"assay/jobs/domain"
	"assay/plugins/sdk"
)

// The control agents: one must fail every task, and the other pass it.
const (
	NegativeControl = "noop"
	PositiveControl = "oracle"
)

// AuditFacet is the facet that holds a task's audit status.
const AuditFacet = "audit"

// The audit statuses.
const (
	// Controlled: the baseline is sound, noop fails and oracle passes.
	Controlled = "controlled"
	// Uncontrolled: the same, but no reference solution shows that it can be passed.
	Uncontrolled = "uncontrolled"
	Unsound      = "unsound"
)

// TaskAudit is what is known about whether a task's verdicts can be trusted.
type TaskAudit struct {
	TaskKey        string
	Status         *string
	BaselineSound  *bool
	NoopFails      *bool
	OraclePasses   *bool
	OracleVerified *bool
	Message        string
}

// Audits returns what is known about the matching tasks, in order.
func (pl *Planner) Audits(ctx context.Context, benchmark string, patterns []string) ([]TaskAudit, error) {
	p, err := pl.PlanTasks(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns})
	if err != nil {
		return nil, err
	}
	audits := []TaskAudit{}
	for _, task := range p.Tasks {
		audits = append(audits, p.audit(task))
	}
	return audits, nil
}

// fingerprint covers a task and the plugins that define and judge it.
func (p *Plan) fingerprint(task sdk.Task) string {
	// These came from JSON, so they can be written as it.
	data, _ := json.Marshal([]any{task, p.repositories[task.Repository], p.revisions, p.process.Version})
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// sameFiles reports whether a task has the files of a tree.
// Files that are not provisioned here cannot contradict a finding, unless they are local ones.
func (p *Plan) sameFiles(task sdk.Task, tree string) bool {
	now := p.provisioned(task.Repository)
	return tree == now || (now == "" && p.repositories[task.Repository].Source.Path == "")
}

// Unchanged reports whether a task is still as it was for an earlier trial.
func (p *Plan) Unchanged(task sdk.Task, earlier *domain.Trial) bool {
	tree := earlier.Record.Provenance.DataTree
	return earlier.Task.Fingerprint == p.fingerprint(task) && (tree == nil || p.sameFiles(task, *tree))
}

// ReferenceVerified reports whether an audit has verified a task's reference solution.
func (p *Plan) ReferenceVerified(task sdk.Task) bool {
	return result.OrZero(p.audit(task).OracleVerified)
}

func (p *Plan) audit(task sdk.Task) TaskAudit {
	findings := map[string]*result.Judgement{}
	for _, stored := range p.audits[task.Key] {
		if fingerprint, tree, _ := strings.Cut(stored.Fingerprint, " "); fingerprint == p.fingerprint(task) &&
			p.sameFiles(task, tree) {
			findings[stored.Agent] = &stored.Finding
		}
	}
	return assess(task, p.Settings.Rules, findings[NegativeControl], findings[PositiveControl])
}

// assess draws the conclusion from the controls' findings. One that is nil was not made.
func assess(task sdk.Task, rules evalstages.Rules, noop, oracle *result.Judgement) TaskAudit {
	a := TaskAudit{TaskKey: task.Key, Message: "Not audited."}
	if noop == nil {
		return a
	}
	is := func(v *bool, want bool) bool { return v != nil && *v == want }
	conclude := func(status, message string) TaskAudit {
		a.Status, a.Message = &status, message
		return a
	}

	broken := domain.HasReason(*noop, result.ReasonBaselineFailed) || domain.HasReason(*noop, result.ReasonStageError)
	a.BaselineSound = new(!broken && !is(noop.Preserved, false))
	if !*a.BaselineSound {
		return conclude(Unsound, "The untouched repository cannot be judged: "+noop.Message)
	}
	if rules.Preserved != "" && noop.Preserved == nil {
		a.BaselineSound = new(false)
		return conclude(Unsound, "No test passes on the untouched repository, so no patch can be verified.")
	}
	a.NoopFails = new(!is(noop.Passed, true) && !is(noop.Performed, true) &&
		(is(noop.Passed, false) || is(noop.Performed, false)))
	unapplied := oracle != nil && domain.HasReason(*oracle, result.ReasonSolutionFailed)
	if oracle != nil && !unapplied {
		a.OracleVerified = oracle.Verified
		unverifiable := rules.Preserved != "" && oracle.Preserved == nil
		a.OraclePasses = new(!is(oracle.Passed, false) && !is(oracle.Verified, false) && !unverifiable &&
			(is(oracle.Passed, true) || is(oracle.Verified, true) ||
				(is(oracle.Performed, true) && rules.Preserved == "")))
	}
	switch {
	case !*a.NoopFails:
		return conclude(Unsound, "Doing nothing does not fail.")
	case task.Solution == "":
		return conclude(Uncontrolled, "Doing nothing fails. There is no reference solution.")
	case oracle == nil:
		return a
	case unapplied:
		return conclude(Uncontrolled, "Doing nothing fails. There is no reference patch: "+oracle.Message)
	case !*a.OraclePasses:
		return conclude(Unsound, "The reference solution does not pass: "+oracle.Message)
	}
	if oracle.Passed == nil && is(oracle.Verified, true) {
		return conclude(Controlled,
			"Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.")
	}
	return conclude(Controlled, "Doing nothing fails, and the reference solution passes.")
}

// Facets are the task's own, and its audit status if it has one.
func (p *Plan) Facets(task sdk.Task) map[string]string {
	facets := map[string]string{}
	maps.Copy(facets, task.Facets)
	if status := p.audit(task).Status; status != nil {
		facets[AuditFacet] = *status
	}
	return facets
}
