package jobs

import (
	"cmp"
	"context"
	"math"
)

const preferencesKey = "preferences"

// PreferencesRequest overrides config.yaml for the whole deployment. A field that is left out is not overridden.
type PreferencesRequest struct {
	TimeoutSeconds *int   `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"86400"`
	Repeats        *int   `json:"repeats,omitempty" minimum:"1" maximum:"10000"`
	RetentionBytes *int64 `json:"retentionBytes,omitempty" minimum:"0"`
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
}

// Preferences returns those in force.
func (s *Service) Preferences(ctx context.Context) (Preferences, error) {
	layers, err := s.PreferenceLayers(ctx)
	return layers.Effective, err
}

// PreferenceLayers returns the preferences with their sources.
func (s *Service) PreferenceLayers(ctx context.Context) (l PreferenceLayers, err error) {
	l.Defaults = Preferences{int(math.Ceil(s.Timeout.Seconds())), 1, s.RetentionBytes}
	err = s.Store.Override(ctx, preferencesKey, &l.Overrides)
	l.Effective = Preferences{
		*cmp.Or(l.Overrides.TimeoutSeconds, &l.Defaults.TimeoutSeconds), *cmp.Or(l.Overrides.Repeats, &l.Defaults.Repeats),
		*cmp.Or(l.Overrides.RetentionBytes, &l.Defaults.RetentionBytes),
	}
	return l, err
}

// SetPreferences replaces the overrides.
func (s *Service) SetPreferences(ctx context.Context, req PreferencesRequest) (PreferenceLayers, error) {
	if err := s.Store.SetOverride(ctx, preferencesKey, req); err != nil {
		return PreferenceLayers{}, err
	}
	return s.PreferenceLayers(ctx)
}
