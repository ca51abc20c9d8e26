package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/plugins/sdk"
)

// The control agents: one must fail every task, and the other pass it.
const (
	negativeControl = "noop"
	positiveControl = "oracle"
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
	TaskKey       string  `json:"taskKey"`
	Status        *string `json:"status" doc:"controlled, uncontrolled or unsound. Null if it was not audited as it is today."`
	BaselineSound *bool   `json:"baselineSound"`
	NoopFails     *bool   `json:"noopFails"`
	OraclePasses  *bool   `json:"oraclePasses"`
	Message       string  `json:"message"`
}

// Audit queues the control agents on a benchmark's tasks. Each trial stores its
// finding as it ends.
func (s *Service) Audit(ctx context.Context, benchmark string, patterns []string) ([]Run, error) {
	p, err := s.plan(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns, Agent: negativeControl})
	if err != nil {
		return nil, err
	}
	p.settings.Origin = domain.OriginAudit
	solved := *p
	solved.settings.Request.Agent = positiveControl
	solved.tasks = slices.DeleteFunc(slices.Clone(p.tasks), func(t sdk.Task) bool { return t.Solution == "" })
	solved.settings.Request.Tasks = nil
	for _, t := range solved.tasks {
		solved.settings.Request.Tasks = append(solved.settings.Request.Tasks, t.Key)
	}

	var runs []Run
	for _, p := range []*plan{p, &solved} {
		if len(p.tasks) > 0 {
			run, err := s.create(ctx, p, nil, p.repeated)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// noteAudit stores what an audit's trial showed. A fault of the platform shows
// nothing about the task.
func noteAudit(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	r := t.Record
	aboutTask := r.Status == result.Judged || hasReason(r.Judgement, result.ReasonBaselineFailed) ||
		hasReason(r.Judgement, result.ReasonStageError)
	if tx.Run.Settings.Origin != domain.OriginAudit || !aboutTask {
		return nil
	}
	r.Stages = nil
	return tx.SaveAudit(ctx, r.Benchmark, domain.Audit{
		TaskKey: r.TaskKey, Agent: r.Agent, Fingerprint: t.Task.Fingerprint + " " +
			result.OrZero(r.Provenance.DataTree), Finding: r.Judgement,
	})
}

func hasReason(j result.Judgement, reason string) bool { return j.Reason != nil && *j.Reason == reason }

// Audits returns what is known about the matching tasks, in order.
func (s *Service) Audits(ctx context.Context, benchmark string, patterns []string) ([]TaskAudit, error) {
	p, err := s.planTasks(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns})
	if err != nil {
		return nil, err
	}
	audits := []TaskAudit{}
	for _, task := range p.tasks {
		audits = append(audits, p.audit(task))
	}
	return audits, nil
}

// fingerprint covers a task and the plugins that define and judge it.
func (p *plan) fingerprint(task sdk.Task) string {
	// they came from JSON
	data, _ := json.Marshal([]any{task, p.set.Repositories[task.Repository], p.revisions, p.version})
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func (p *plan) audit(task sdk.Task) TaskAudit {
	a := TaskAudit{TaskKey: task.Key, Message: "Not audited."}
	findings := map[string]*result.Judgement{}
	for _, stored := range p.audits[task.Key] {
		// Files that are not provisioned here cannot contradict a finding, unless they are local ones.
		now := p.provisioned(task.Repository)
		sameFiles := func(tree string) bool {
			return tree == now || (now == "" && p.set.Repositories[task.Repository].Source.Path == "")
		}
		if fingerprint, tree, _ := strings.Cut(stored.Fingerprint, " "); fingerprint == p.fingerprint(task) &&
			sameFiles(tree) {
			findings[stored.Agent] = &stored.Finding
		}
	}
	noop, oracle := findings[negativeControl], findings[positiveControl]
	if noop == nil {
		return a
	}
	is := func(v *bool, want bool) bool { return v != nil && *v == want }
	conclude := func(status, message string) TaskAudit {
		a.Status, a.Message = &status, message
		return a
	}

	broken := hasReason(*noop, result.ReasonBaselineFailed) || hasReason(*noop, result.ReasonStageError)
	a.BaselineSound = new(!broken && !is(noop.Preserved, false))
	if !*a.BaselineSound {
		return conclude(Unsound, "The untouched repository cannot be judged: "+noop.Message)
	}
	if p.settings.Rules.Preserved != "" && noop.Preserved == nil {
		a.BaselineSound = new(false)
		return conclude(Unsound, "No test passes on the untouched repository, so no patch can be verified.")
	}
	a.NoopFails = new(!is(noop.Passed, true) && !is(noop.Performed, true) &&
		(is(noop.Passed, false) || is(noop.Performed, false)))
	if oracle != nil {
		unverifiable := p.settings.Rules.Preserved != "" && oracle.Preserved == nil
		a.OraclePasses = new(!is(oracle.Passed, false) && !is(oracle.Verified, false) && !unverifiable &&
			(is(oracle.Passed, true) || is(oracle.Verified, true) ||
				(is(oracle.Performed, true) && p.settings.Rules.Preserved == "")))
	}
	switch {
	case !*a.NoopFails:
		return conclude(Unsound, "Doing nothing does not fail.")
	case task.Solution == "":
		return conclude(Uncontrolled, "Doing nothing fails. There is no reference solution.")
	case oracle == nil:
		return a
	case !*a.OraclePasses:
		return conclude(Unsound, "The reference solution does not pass: "+oracle.Message)
	}
	if oracle.Passed == nil && is(oracle.Verified, true) {
		return conclude(Controlled,
			"Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.")
	}
	return conclude(Controlled, "Doing nothing fails, and the reference solution passes.")
}

// facets are the task's own, and its audit status if it has one.
func (p *plan) facets(task sdk.Task) map[string]string {
	facets := map[string]string{}
	maps.Copy(facets, task.Facets)
	if status := p.audit(task).Status; status != nil {
		facets[AuditFacet] = *status
	}
	return facets
}
