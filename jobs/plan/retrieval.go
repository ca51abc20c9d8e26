package plan

import (
	"context"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// planRetrieval freezes the retrieval settings.
func (pl *Planner) planRetrieval(p *Plan) error {
	req := &p.Settings.Request
	if setup.Get(req.Setup).Gives != setup.Retrieval {
		req.Retrieval = nil
		return nil
	}
	asked := result.OrZero(req.Retrieval)
	name, profile, err := pl.Retrieval.Profile(asked.Profile)
	if err != nil {
		return domain.Refuse("retrieval.profile", err)
	}
	req.Retrieval = &domain.Retrieval{Profile: name, Navigation: asked.Navigation}
	p.Settings.Retrieval = &domain.FrozenRetrieval{
		Profile: profile, Hits: pl.Retrieval.Hits, Budget: pl.Retrieval.Budget,
	}
	return nil
}

// RequireModels refuses a run whose retrieval models are not there, and starts their download.
func (pl *Planner) RequireModels(ctx context.Context, p *Plan) (err error) {
	if p.Settings.Retrieval == nil {
		return nil
	}
	manager, profile := pl.Retrieval.Engine.Models, p.Settings.Retrieval.Profile
	if pl.Process.Private() {
		// A command's own server ends with it, so no download could go on in the background.
		err = manager.Provision(ctx, profile, pl.Progress)
	} else {
		err = manager.Require(profile)
	}
	if err != nil {
		return domain.Refuse("setup", err)
	}
	return nil
}
