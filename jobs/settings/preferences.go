package settings

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/jobs/domain"
	"assay/jobs/evidence"
)

const preferencesKey = "preferences"

// PreferenceOverrides go before config.yaml for the whole deployment. A field that is left out is not overridden.
type PreferenceOverrides struct {
	TimeoutSeconds *int   `json:"timeoutSeconds,omitempty"`
	Repeats        *int   `json:"repeats,omitempty"`
	RetentionBytes *int64 `json:"retentionBytes,omitempty"`
}

// Preferences are the settings that can be changed while the deployment runs.
type Preferences struct {
	TimeoutSeconds int
	Repeats        int
	RetentionBytes int64
}

// PreferenceLayers shows where the preferences come from.
type PreferenceLayers struct {
	Effective Preferences
	Defaults  Preferences
	Overrides PreferenceOverrides
	Revision  string
}

// Preferences returns those in force.
func (s *Service) Preferences(ctx context.Context) (Preferences, error) {
	layers, err := s.PreferenceLayers(ctx)
	return layers.Effective, err
}

// PreferenceLayers returns the preferences with their sources.
func (s *Service) PreferenceLayers(ctx context.Context) (l PreferenceLayers, err error) {
	l.Defaults = s.Defaults
	l.Revision, err = s.Store.RevisedOverride(ctx, preferencesKey, &l.Overrides)
	l.Effective = Preferences{
		*cmp.Or(l.Overrides.TimeoutSeconds, &l.Defaults.TimeoutSeconds),
		*cmp.Or(l.Overrides.Repeats, &l.Defaults.Repeats),
		*cmp.Or(l.Overrides.RetentionBytes, &l.Defaults.RetentionBytes),
	}
	return l, err
}

// CheckPreferences returns the evidence that overrides would cost, by lowering the cap. Given a revision, it
// refuses once the settings have another.
func (s *Service) CheckPreferences(
	ctx context.Context, o PreferenceOverrides, revision *string,
) (evidence.Loss, error) {
	var none evidence.Loss
	now, err := s.PreferenceLayers(ctx)
	if err != nil {
		return none, err
	} else if revision != nil && *revision != now.Revision {
		return none, errStale
	}
	// Leaving the cap out can lower it too, to that of config.yaml.
	old, limit := now.Effective.RetentionBytes, *cmp.Or(o.RetentionBytes, &now.Defaults.RetentionBytes)
	if limit == 0 || (old != 0 && limit >= old) {
		return none, nil
	}
	return s.Evidence.LossUnder(ctx, limit)
}

// SetPreferences replaces the overrides, unless that costs evidence of a run that discard does not name.
func (s *Service) SetPreferences(
	ctx context.Context, o PreferenceOverrides, revision *string, discard []string,
) (PreferenceLayers, error) {
	loss, err := s.CheckPreferences(ctx, o, revision)
	if err != nil {
		return PreferenceLayers{}, err
	}
	if slices.ContainsFunc(loss.Runs, func(r evidence.LostRun) bool { return !slices.Contains(discard, r.ID) }) {
		why := fmt.Sprintf(
			"this cap would delete %s; to agree, give their ids as discard (POST /api/settings/check lists them)", loss)
		return PreferenceLayers{}, &domain.FieldConflict{Field: "discard", Conflict: domain.Conflict(why)}
	}
	if err := s.setOverride(ctx, preferencesKey, o, revision); err != nil {
		return PreferenceLayers{}, err
	}
	return s.PreferenceLayers(ctx)
}
