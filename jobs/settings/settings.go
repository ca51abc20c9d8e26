// Package settings keeps what users change while a deployment runs: its preferences, and overrides of benchmarks.
package settings

import (
	"context"
	"errors"

	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/library"
	"assay/jobs/store"
)

// Service reads and stores settings.
type Service struct {
	Store    *store.Store
	Library  *library.Library
	Evidence *evidence.Keeper
	// Defaults are those of config.yaml.
	Defaults Preferences
	// Progress tells of a download that a request has to wait for.
	Progress library.Progress
}

var errStale = &domain.FieldConflict{Field: "revision", Conflict: domain.Conflict(store.ErrStale.Error())}

func (s *Service) setOverride(ctx context.Context, key string, value any, revision *string) error {
	err := s.Store.SetOverride(ctx, key, value, revision)
	if errors.Is(err, store.ErrStale) {
		return errStale
	}
	return err
}
