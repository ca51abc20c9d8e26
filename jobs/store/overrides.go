package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

const overrideVersion = 1

// A revision is a digest of what is stored, or noRevision.
const (
	revisionOf = "left(encode(sha256(convert_to(overrides.value::text, 'UTF8')), 'hex'), 16)"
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
	var data []byte
	err = s.Pool.QueryRow(ctx, "SELECT value, "+revisionOf+" FROM overrides WHERE key = $1", key).Scan(&data, &revision)
	if errors.Is(err, pgx.ErrNoRows) {
		return noRevision, nil
	} else if err != nil {
		return "", err
	}
	stored := storedOverride{Value: value}
	err = json.Unmarshal(data, &stored)
	if stored.FormatVersion > overrideVersion {
		return "", fmt.Errorf("the settings for %s are from a newer Assay; upgrade this one", key)
	}
	return revision, err
}

// SetOverride stores a value under a key. Given a revision, it returns [ErrStale] rather than replace any other.
func (s *Store) SetOverride(ctx context.Context, key string, value any, revision *string) error {
	tag, err := s.Pool.Exec(ctx, `
		INSERT INTO overrides (key, value) SELECT $1, $2 WHERE coalesce($3::text, $4) = $4 OR EXISTS (SELECT FROM overrides WHERE key = $1)
		ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE $3 IS NULL OR $3 = `+revisionOf,
		key, jsonb{storedOverride{overrideVersion, value}}, revision, noRevision)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrStale
	}
	return err
}
