package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/store/db"
)

const (
	overrideVersion = 1
	// noRevision is the revision of a key under which nothing is stored.
	noRevision = "none"
)

// ErrStale means that an override has changed since it was read.
var ErrStale = errors.New("these settings have changed since they were read; read them again")

type storedOverride struct {
	FormatVersion int `json:"formatVersion"`
	Value         any `json:"value"`
}

// Override reads what is stored under a key into value, and leaves value as it is if nothing is.
func (s *Store) Override(ctx context.Context, key string, value any) error {
	_, err := s.RevisedOverride(ctx, key, value)
	return err
}

// RevisedOverride is [Store.Override], and also returns the revision that it read.
func (s *Store) RevisedOverride(ctx context.Context, key string, value any) (revision string, err error) {
	row, err := s.q.Override(ctx, key)
	if errors.Is(err, pgx.ErrNoRows) {
		return noRevision, nil
	} else if err != nil {
		return "", err
	}
	stored := storedOverride{Value: value}
	err = row.Value.Decode(&stored)
	if stored.FormatVersion > overrideVersion {
		return "", fmt.Errorf("the settings for %s are from a newer Assay; upgrade this one", key)
	}
	return row.Revision, err
}

// SetOverride stores a value under a key. Given a revision, it returns [ErrStale] rather than replace any other.
func (s *Store) SetOverride(ctx context.Context, key string, value any, revision *string) error {
	stored := database.JSONOf(storedOverride{overrideVersion, value})
	saved, err := s.q.SaveOverride(ctx, db.SaveOverrideParams{Key: key, Value: stored, Revision: revision})
	if err == nil && saved == 0 {
		return ErrStale
	}
	return err
}
