package domain

import (
	"encoding/json"
	"time"
)

// Campaign is runs over the same tasks, which take turns and share a budget.
type Campaign struct {
	ID   string
	Seq  int64
	Name string
	// Request is what was asked for, with its version.
	Request json.RawMessage
	// The budget of all its runs together.
	BudgetTokens *int64
	BudgetUSD    *float64
	CreatedAt    time.Time
}
