package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// Campaign is runs over the same tasks, which take turns and share a budget.
type Campaign struct {
	ID           string           `json:"id"`
	Name         string           `json:"name"`
	Status       domain.RunStatus `json:"status" enum:"queued,running,paused,completed,stopped"`
	BudgetTokens *int64           `json:"budgetTokens"`
	BudgetUSD    *float64         `json:"budgetUsd"`
	domain.Spend
	Runs      []Run     `json:"runs" nullable:"false"`
	CreatedAt time.Time `json:"createdAt"`
	LeftOut   []string  `json:"leftOut,omitempty" nullable:"false" doc:"Only at creation: what skipRefused left out, and why."`
}

// Estimate is a guess from earlier trials, and no measurement.
type Estimate struct {
	Tokens  *float64 `json:"tokens"`
	CostUSD *float64 `json:"costUsd"`
	Seconds *float64 `json:"seconds" doc:"Agents and stages, one trial at a time."`
	Basis   string   `json:"basis" doc:"The trials that it rests on."`
}

// CampaignPlan is what a campaign would do.
type CampaignPlan struct {
	Trials       int           `json:"trials"`
	Combinations []Combination `json:"combinations" nullable:"false"`
	Estimate     Estimate      `json:"estimate" doc:"A part is null unless every combination that needs it has it, and one does."`
}

// CheckCampaign is a dry run.
func (s *Service) CheckCampaign(ctx context.Context, req CampaignRequest) (plan CampaignPlan, err error) {
	if plan.Combinations, err = s.combinations(ctx, req); err != nil {
		return plan, err
	}
	var tokens, cost, seconds []*float64
	for i := range plan.Combinations {
		c := &plan.Combinations[i]
		if c.plan == nil {
			continue
		}
		if c.Estimate, err = s.estimate(ctx, req.Benchmark, *c); err != nil {
			return plan, err
		}
		part := result.OrZero(c.Estimate)
		plan.Trials, seconds = plan.Trials+c.Trials, append(seconds, part.Seconds)
		if !c.Free {
			tokens, cost = append(tokens, part.Tokens), append(cost, part.CostUSD)
		}
	}
	plan.Estimate = Estimate{sum(tokens), sum(cost), sum(seconds), "the sum of the combinations' estimates"}
	return plan, nil
}

// sum is null if there is no part, or a part is null.
func sum(parts []*float64) (total *float64) {
	for _, part := range parts {
		if part == nil {
			return nil
		}
		total = new(result.OrZero(total) + *part)
	}
	return total
}

// estimate takes the earlier trials that are most like a combination's own.
func (s *Service) estimate(ctx context.Context, benchmark string, c Combination) (*Estimate, error) {
	like := map[string]string{"benchmark": benchmark, "agent": c.Agent, "setup": c.Setup}
	bases := [][2]string{{"", "this agent, model and setup"}, {"setup", "this agent and model, under other setups"}}
	if c.Model != nil {
		like["provider"], like["model"] = *c.Provider, *c.Model
		bases = append(bases, [2]string{"agent", "this model, with other agents"})
	}
	for _, basis := range bases {
		delete(like, basis[0])
		t, err := s.Store.Typical(ctx, like)
		if err != nil {
			return nil, err
		} else if t.Trials == 0 {
			continue
		}
		scale := func(mean *float64) *float64 {
			if mean == nil {
				return nil
			}
			return new(*mean * float64(c.Trials))
		}
		return &Estimate{
			scale(t.Tokens), scale(t.CostUSD), scale(t.Seconds),
			fmt.Sprintf("%d earlier trials of %s", t.Trials, basis[1]),
		}, nil
	}
	return nil, nil
}

// SubmitCampaign queues all of a campaign's runs, or returns a [Refusal].
func (s *Service) SubmitCampaign(ctx context.Context, req CampaignRequest) (Campaign, error) {
	all, err := s.combinations(ctx, req)
	if err != nil {
		return Campaign{}, err
	}
	plans, leftOut, err := s.admissible(ctx, req, all)
	if err != nil {
		return Campaign{}, err
	}
	var runs []*domain.Run
	var trials [][]*domain.Trial
	for _, p := range plans {
		run, own, err := s.buildRun(ctx, p, p.repeated, trace.WithNewRoot())
		if err != nil {
			return Campaign{}, err
		}
		runs, trials = append(runs, run), append(trials, own)
	}
	req.Version = CampaignVersion
	c := &domain.Campaign{
		ID: newID(), Name: strings.ReplaceAll(cmp.Or(req.Name, req.Benchmark), "\x00", ""),
		BudgetTokens: req.Budget.Tokens, BudgetUSD: req.Budget.USD,
	}
	if c.Request, err = json.Marshal(req); err == nil {
		err = s.Store.CreateCampaign(ctx, c, runs, trials)
	}
	if err != nil {
		return Campaign{}, fmt.Errorf("store the campaign: %w", err)
	}
	s.Log.InfoContext(ctx, "campaign queued", "campaign", c.ID, "runs", len(runs))
	queued, err := s.Campaign(ctx, c.ID)
	queued.LeftOut = leftOut
	return queued, err
}

// admissible returns the plans that can run, and why the others cannot. No model is called
// for a campaign that would be refused anyway.
func (s *Service) admissible(ctx context.Context, req CampaignRequest, all []Combination) ([]*plan, []string, error) {
	plans, _, err := sift(all, req.SkipRefused)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range plans {
		if err := s.requireModels(ctx, p); err != nil {
			return nil, nil, err
		}
	}
	refused, err := s.preflight(ctx, req.Budget, plans...)
	if err != nil {
		return nil, nil, err
	}
	for i, c := range all {
		if refusal := refused[c.plan]; refusal != nil {
			all[i].plan, all[i].Refusal = nil, new(refusal.Error())
		}
	}
	return sift(all, req.SkipRefused)
}

// sift parts the plans from the refusals, of which it gives each once, or refuses the campaign.
func sift(all []Combination, skipRefused bool) (plans []*plan, refusals []string, _ error) {
	names := map[string][]string{}
	for _, c := range all {
		if c.plan != nil {
			plans = append(plans, c.plan)
			continue
		}
		if names[*c.Refusal] == nil {
			refusals = append(refusals, *c.Refusal)
		}
		names[*c.Refusal] = append(names[*c.Refusal], c.String())
	}
	for i, why := range refusals {
		refusals[i] = strings.Join(names[why], ", ") + ": " + why
	}
	switch lines := strings.Join(refusals, "\n"); {
	case len(plans) == 0:
		return nil, nil, refusef("agents", "no combination can run:\n%s", lines)
	case len(refusals) > 0 && !skipRefused:
		return nil, nil, refusef("skipRefused", "%d of %d combinations cannot run; skipRefused runs the rest:\n%s",
			len(all)-len(plans), len(all), lines)
	}
	return plans, refusals, nil
}

// Campaign returns one campaign.
func (s *Service) Campaign(ctx context.Context, id string) (Campaign, error) {
	c, err := s.Store.Campaign(ctx, id)
	if err != nil {
		return Campaign{}, err
	}
	v := Campaign{
		ID: c.ID, Name: c.Name, Status: domain.RunCompleted, BudgetTokens: c.BudgetTokens, BudgetUSD: c.BudgetUSD,
		CreatedAt: c.CreatedAt.UTC(),
	}
	runs, err := s.Store.CampaignRuns(ctx, c.ID)
	if err != nil {
		return v, err
	}
	// Its status is the first of these that a run has.
	order := []domain.RunStatus{
		domain.RunRunning, domain.RunQueued, domain.RunPaused, domain.RunStopped, domain.RunCompleted,
	}
	for _, run := range runs {
		v.SpentTokens, v.SpentUSD = v.SpentTokens+run.SpentTokens, v.SpentUSD+run.SpentUSD
		v.Status = order[max(0, min(slices.Index(order, v.Status), slices.Index(order, run.Status)))]
	}
	totals, err := s.Store.Totals(ctx, runs...)
	v.Runs = []Run{}
	for i := range totals {
		v.Runs = append(v.Runs, view(runs[i], totals[i]))
	}
	return v, err
}

// Campaigns returns a page of campaigns, newest first, and the cursor of the next page.
func (s *Service) Campaigns(ctx context.Context, cursor string, limit int) (page []Campaign, next *string, err error) {
	before, err := parseCursor(cursor, math.MaxInt64)
	if err != nil {
		return nil, nil, err
	}
	rows, err := s.Store.Campaigns(ctx, before, limit+1)
	if len(rows) > limit {
		rows, next = rows[:limit], new(strconv.FormatInt(rows[limit-1].Seq, 10))
	}
	page = []Campaign{}
	for _, row := range rows {
		c, err := s.Campaign(ctx, row.ID)
		if err == nil {
			page = append(page, c)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, nil, err
		}
	}
	return page, next, err
}

// StopCampaign stops every run of a campaign.
func (s *Service) StopCampaign(ctx context.Context, id string) (Campaign, error) {
	runs, err := s.Store.CampaignRuns(ctx, id)
	if err != nil {
		return Campaign{}, err
	}
	for _, run := range runs {
		if err := s.requestStop(ctx, run.ID, ""); err != nil {
			return Campaign{}, err
		}
	}
	return await(ctx, s, func() (Campaign, bool, error) {
		c, err := s.Campaign(ctx, id)
		return c, c.Status.Final(), err
	})
}

// ResumeRequest may give a campaign a new budget.
type ResumeRequest struct {
	Tokens *int64   `json:"tokens,omitempty" minimum:"1" doc:"What is spent counts against it."`
	USD    *float64 `json:"usd,omitempty" exclusiveMinimum:"0"`
}

// ResumeCampaign resumes each run that has something left to do.
func (s *Service) ResumeCampaign(ctx context.Context, id string, req ResumeRequest) (Campaign, error) {
	runs, err := s.Store.CampaignRuns(ctx, id)
	if err != nil {
		return Campaign{}, err
	}
	for _, run := range runs {
		if asked := run.Settings.Request; req.USD != nil && asked.Provider != "" && run.Settings.Price == nil &&
			!s.Providers[asked.Provider].ReportsCost {
			return Campaign{}, refusef("usd", "%s reports no cost, and the run %s has no price for %q",
				asked.Provider, run.ID, asked.Model)
		}
	}
	if err := s.Store.SetCampaignBudget(ctx, id, req.Tokens, req.USD); err != nil {
		return Campaign{}, err
	}
	var refused error
	resumed := false
	for _, run := range runs {
		_, err := s.Resume(ctx, run.ID)
		if err != nil && !errors.Is(err, ErrConflict) {
			return Campaign{}, err
		}
		resumed = resumed || err == nil
		if refused == nil || run.Status != domain.RunCompleted {
			refused = err
		}
	}
	if !resumed && refused != nil {
		return Campaign{}, refused
	}
	return s.Campaign(ctx, id)
}

// DeleteCampaign removes an ended campaign with its runs.
func (s *Service) DeleteCampaign(ctx context.Context, id string) error {
	c, err := s.Campaign(ctx, id)
	if err != nil {
		return err
	} else if !c.Status.Final() {
		return conflict(fmt.Sprintf("the campaign is %s; stop it first", c.Status))
	}
	for _, run := range c.Runs {
		if err := s.Delete(ctx, run.ID); err != nil {
			return err
		}
	}
	return nil
}
