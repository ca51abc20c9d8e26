package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/agentrun/sandbox"
	"assay/jobs/domain"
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

// Services is the state of the deployment.
type Services struct {
	Items       []ServiceStatus  `json:"items" nullable:"false"`
	Workers     []*domain.Worker `json:"workers" nullable:"false"`
	Concurrency int              `json:"concurrency"`
	Version     string           `json:"version"`
}

// Services looks at each thing that runs depend on.
func (s *Service) Services(ctx context.Context) Services {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	all := Services{Workers: []*domain.Worker{}, Concurrency: s.Concurrency, Version: s.Version}
	add := func(name string, err error, detail string) {
		if err != nil {
			all.Items = append(all.Items, ServiceStatus{name, StatusProblem, err.Error()})
		} else {
			all.Items = append(all.Items, ServiceStatus{name, StatusOK, detail})
		}
	}
	workers, err := s.Store.Workers(ctx)
	add("database", err, "PostgreSQL answers")
	add("object store", s.Objects.Ping(ctx), "the bucket answers")
	all.Workers = append(all.Workers, workers...)

	var isolations, missing []string
	for _, role := range []Role{RoleScheduler, RoleAgent, RoleEvaluator} {
		if lacking(workers, []string{string(role)}) != nil {
			missing = append(missing, string(role))
		}
	}
	for _, w := range workers {
		if (slices.Contains(w.Offers, domain.OfferAgent) || slices.Contains(w.Offers, domain.OfferEvaluator)) &&
			!slices.Contains(isolations, w.About.Isolation) {
			isolations = append(isolations, w.About.Isolation)
		}
	}
	switch {
	case len(isolations) == 0:
		all.Items = append(all.Items, ServiceStatus{"sandbox", StatusWaiting, "no worker is running"})
	case slices.Contains(isolations, string(sandbox.None)):
		add("sandbox", errors.New("a worker runs agents without one, with its user's files and network"), "")
	default:
		add("sandbox", nil, strings.Join(isolations, ", "))
	}
	err = nil
	if len(missing) > 0 {
		err = fmt.Errorf("no process has the role %s", strings.Join(missing, " or "))
	}
	add("workers", err, "every role is played")
	all.Items = append(all.Items, s.retrievalStatus(ctx)...)
	return all
}
