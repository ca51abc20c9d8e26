package plan

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/artifacts/result"
	"assay/evalstages"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
)

// The control agents: one must fail every task, and the other pass it.
const (
	NegativeControl = "noop"
	PositiveControl = "oracle"
)

const unjudgeable = "The untouched repository cannot be judged: "

// TaskAudit is what is known about whether a task's verdicts can be trusted.
type TaskAudit struct {
	TaskKey string
	Status  *string
	plugins.Controls
	Message string
	// Audited is true if an audit here has finished for the task as it is today.
	Audited bool
}

// Audits returns what is known about the matching tasks, in order.
func (pl *Planner) Audits(ctx context.Context, benchmark string, patterns []string) ([]TaskAudit, error) {
	p, err := pl.PlanTasks(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns})
	if err != nil {
		return nil, err
	}
	return p.taskAudits(), nil
}

// Shipped knows only what a benchmark says of its own tasks, and so needs no database.
type Shipped struct {
	Library  *library.Library
	Progress library.Progress
}

// Audits is [Planner.Audits] for a home that has stored nothing.
func (s Shipped) Audits(ctx context.Context, benchmark string, patterns []string) (_ []TaskAudit, err error) {
	p := &Plan{}
	if p.benchmark, err = s.Library.Catalog.Get(sdk.KindBenchmark, benchmark); err != nil {
		return nil, domain.Refuse("benchmark", err)
	}
	if err := p.load(ctx, s.Library, p.benchmark, patterns, s.Progress); err != nil {
		return nil, err
	}
	return p.taskAudits(), nil
}

func (p *Plan) taskAudits() (audits []TaskAudit) {
	for _, task := range p.Tasks {
		a := p.audit(task)
		// Trials do not start out with this status, since their run tries the setup again.
		if cause := p.unbuilt(task.Repository); cause != "" && task.Unsound == "" {
			a = TaskAudit{
				TaskKey: task.Key, Status: new(plugins.Unsound), Controls: plugins.Controls{BaselineSound: new(false)},
				Message: unjudgeable + cause, Audited: a.Audited,
			}
		}
		audits = append(audits, a)
	}
	return audits
}

// fingerprint covers a task and the plugins that define and judge it.
func (p *Plan) fingerprint(task sdk.Task) string {
	task.Unsound, task.Untried, task.Facets = "", "", nil // These change no verdict.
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

// Unchanged reports whether an earlier trial's task is still as it was.
func (p *Plan) Unchanged(earlier *domain.Trial) bool {
	tree := earlier.Record.Provenance.DataTree
	return slices.ContainsFunc(p.pairs[earlier.Record.PairKey], func(task sdk.Task) bool {
		return earlier.Task.Fingerprint == p.fingerprint(task) && (tree == nil || p.sameFiles(task, *tree))
	})
}

// ReferenceVerified reports whether an audit here has verified a task's reference solution.
func (p *Plan) ReferenceVerified(task sdk.Task) bool {
	a, _ := p.storedAudit(task)
	return result.OrZero(a.OracleVerified)
}

// audit puts the benchmark's mark first, then an audit here, and last the finding that came with the benchmark.
func (p *Plan) audit(task sdk.Task) TaskAudit {
	a, _ := p.storedAudit(task)
	if !a.Audited {
		if f, holds := p.shippedFinding(task); holds {
			a = p.shippedAudit(task, f)
		}
	}
	if task.Unsound != "" {
		a.Status, a.Message = new(plugins.Unsound), task.Unsound
	}
	return a
}

// storedAudit returns what audits here have found about a task or those judged alike, and on which tree.
func (p *Plan) storedAudit(task sdk.Task) (_ TaskAudit, tree string) {
	alike, findings := p.alike(task), map[string]*result.Judgement{}
	for _, holder := range alike {
		for _, stored := range p.audits[holder.Key] {
			fingerprint, audited, _ := strings.Cut(stored.Fingerprint, " ")
			madeOn := func(t sdk.Task) bool { return fingerprint == p.fingerprint(t) }
			if findings[stored.Agent] == nil && slices.ContainsFunc(alike, madeOn) && p.sameFiles(task, audited) {
				findings[stored.Agent], tree = &stored.Finding, audited
			}
		}
	}
	a := assess(task, library.Rules(p.benchmark.Benchmark), findings[NegativeControl], findings[PositiveControl])
	a.Audited = a.Status != nil
	return a, tree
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
		return conclude(plugins.Unsound, unjudgeable+noop.Message)
	}
	if rules.Preserved != "" && noop.Preserved == nil {
		a.BaselineSound = new(false)
		return conclude(plugins.Unsound, "No test passes on the untouched repository, so no patch can be verified.")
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
		return conclude(plugins.Unsound, "Doing nothing does not fail.")
	case task.Solution == "":
		return conclude(plugins.Uncontrolled, "Doing nothing fails. There is no reference solution.")
	case oracle == nil:
		return a
	case unapplied:
		return conclude(plugins.Uncontrolled, "Doing nothing fails. There is no reference patch: "+oracle.Message)
	case !*a.OraclePasses && is(oracle.Verified, true):
		return conclude(plugins.Unsound, "The reference solution is verified, but the published rule fails it.")
	case !*a.OraclePasses:
		return conclude(plugins.Unsound, "The reference solution does not pass: "+oracle.Message)
	}
	if oracle.Passed == nil && is(oracle.Verified, true) {
		return conclude(plugins.Controlled,
			"Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.")
	}
	return conclude(plugins.Controlled, "Doing nothing fails, and the reference solution passes.")
}

// Facets are the task's own, and its audit status if it has one.
func (p *Plan) Facets(task sdk.Task) map[string]string {
	facets := map[string]string{}
	maps.Copy(facets, task.Facets)
	if status := p.audit(task).Status; status != nil {
		facets[result.AuditFacet] = *status
	}
	return facets
}
