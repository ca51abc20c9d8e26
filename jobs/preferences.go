package jobs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

const preferencesKey = "preferences"

// PreferencesRequest overrides config.yaml for the whole deployment. A field that is left out is not overridden.
type PreferencesRequest struct {
	TimeoutSeconds *int   `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"86400"`
	Repeats        *int   `json:"repeats,omitempty" minimum:"1" maximum:"10000"`
	RetentionBytes *int64 `json:"retentionBytes,omitempty" minimum:"0"`
	// These two are about the request, and are not stored.
	Discard  []string `json:"discard,omitempty" doc:"The ids of the runs whose evidence a lower cap may delete. It is refused if it would delete any other's."`
	Revision *string  `json:"revision,omitempty" pattern:"^[0-9a-z]{1,64}$" doc:"The revision that was read. If given, the request is refused once the settings have another."`
}

// Preferences are the settings that can be changed while the deployment runs.
type Preferences struct {
	TimeoutSeconds int   `json:"timeoutSeconds" doc:"An agent's time, for a run that names none."`
	Repeats        int   `json:"repeats" doc:"Trials per task, for a run that names no number."`
	RetentionBytes int64 `json:"retentionBytes" doc:"The cap on stored evidence, or 0 for none."`
}

// PreferenceLayers shows where the preferences come from.
type PreferenceLayers struct {
	Effective Preferences        `json:"effective"`
	Defaults  Preferences        `json:"defaults" doc:"From config.yaml."`
	Overrides PreferencesRequest `json:"overrides"`
	Revision  string             `json:"revision" doc:"Changes with the overrides."`
}

// Preferences returns those in force.
func (s *Service) Preferences(ctx context.Context) (Preferences, error) {
	layers, err := s.PreferenceLayers(ctx)
	return layers.Effective, err
}

// PreferenceLayers returns the preferences with their sources.
func (s *Service) PreferenceLayers(ctx context.Context) (l PreferenceLayers, err error) {
	l.Defaults = Preferences{int(math.Ceil(s.Timeout.Seconds())), 1, s.RetentionBytes}
	l.Revision, err = s.Store.RevisedOverride(ctx, preferencesKey, &l.Overrides)
	l.Effective = Preferences{
		*cmp.Or(l.Overrides.TimeoutSeconds, &l.Defaults.TimeoutSeconds),
		*cmp.Or(l.Overrides.Repeats, &l.Defaults.Repeats),
		*cmp.Or(l.Overrides.RetentionBytes, &l.Defaults.RetentionBytes),
	}
	return l, err
}

// CheckPreferences returns the evidence that a request would cost, by lowering the cap.
func (s *Service) CheckPreferences(ctx context.Context, req PreferencesRequest) (EvidenceLoss, error) {
	none := EvidenceLoss{Runs: []LostRun{}}
	now, err := s.PreferenceLayers(ctx)
	if err != nil {
		return none, err
	} else if req.Revision != nil && *req.Revision != now.Revision {
		return none, errStale
	}
	// Leaving the cap out can lower it too, to that of config.yaml.
	old, limit := now.Effective.RetentionBytes, *cmp.Or(req.RetentionBytes, &now.Defaults.RetentionBytes)
	if limit == 0 || (old != 0 && limit >= old) {
		return none, nil
	}
	return s.lossUnder(ctx, limit)
}

// SetPreferences replaces the overrides, unless that costs evidence which the request does not give up.
func (s *Service) SetPreferences(ctx context.Context, req PreferencesRequest) (PreferenceLayers, error) {
	loss, err := s.CheckPreferences(ctx, req)
	if err != nil {
		return PreferenceLayers{}, err
	}
	if slices.ContainsFunc(loss.Runs, func(r LostRun) bool { return !slices.Contains(req.Discard, r.ID) }) {
		return PreferenceLayers{}, &Conflict{"discard", fmt.Sprintf(
			"this cap would delete %s; to agree, give their ids as discard (POST /api/settings/check lists them)",
			loss)}
	}
	revision := req.Revision
	req.Revision, req.Discard = nil, nil
	if err := s.setOverride(ctx, preferencesKey, req, revision); err != nil {
		return PreferenceLayers{}, err
	}
	return s.PreferenceLayers(ctx)
}
