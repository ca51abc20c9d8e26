package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

const overrideVersion = 1

type storedOverride struct {
	FormatVersion int `json:"formatVersion"`
	Value         any `json:"value"`
}

// Override reads what is stored under a key into value, and leaves value as it is if nothing is.
func (s *Store) Override(ctx context.Context, key string, value any) error {
	var data []byte
	err := s.Pool.QueryRow(ctx, "SELECT value FROM overrides WHERE key = $1", key).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	stored := storedOverride{Value: value}
	if err = json.Unmarshal(data, &stored); stored.FormatVersion > overrideVersion {
		return fmt.Errorf("the settings for %s are from a newer Assay; upgrade this one", key)
	}
	return err
}

// SetOverride stores a value under a key.
func (s *Store) SetOverride(ctx context.Context, key string, value any) error {
	_, err := s.Pool.Exec(ctx, "INSERT INTO overrides (key, value) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
		key, jsonb{storedOverride{overrideVersion, value}})
	return err
}
