package jobs

import (
	"context"
	"errors"
	"fmt"
)

// The values of [ServiceStatus.Status].
const (
	StatusOK      = "ok"
	StatusWaiting = "waiting"
	StatusProblem = "problem"
)

// ServiceStatus says how one of the things that runs depend on is doing.
type ServiceStatus struct {
	Name   string `json:"name"`
	Status string `json:"status" doc:"ok, waiting or problem."`
	Detail string `json:"detail"`
}

// Ready checks that the database and the object store answer.
func (s *Service) Ready(ctx context.Context) error {
	var problems []error
	if err := s.Store.Pool.Ping(ctx); err != nil {
		problems = append(problems, fmt.Errorf("database: %w", err))
	}
	if err := s.Objects.Ping(ctx); err != nil {
		problems = append(problems, fmt.Errorf("object store: %w", err))
	}
	return errors.Join(problems...)
}
