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
	"assay/jobs/scheduler"
	"assay/rag/models"
)

// The values of [ServiceStatus.Status].
const (
	StatusOK      = "ok"
	StatusWaiting = "waiting"
	StatusProblem = "problem"
)

// ServiceStatus says how one of the things that runs depend on is doing.
type ServiceStatus struct {
	Name   string
	Status string
	Detail string
}

// Ready checks that the database and the object store answer.
func (s *Service) Ready(ctx context.Context) error {
	var problems []error
	if err := s.opts.Store.Pool.Ping(ctx); err != nil {
		problems = append(problems, fmt.Errorf("database: %w", err))
	}
	if err := s.opts.Objects.Ping(ctx); err != nil {
		problems = append(problems, fmt.Errorf("object store: %w", err))
	}
	return errors.Join(problems...)
}

// Services is the state of the deployment.
type Services struct {
	Items       []ServiceStatus
	Workers     []*domain.Worker
	Concurrency int
	Version     string
}

// Services looks at each thing that runs depend on.
func (s *Service) Services(ctx context.Context) Services {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	all := Services{Concurrency: s.Scheduler.Concurrency, Version: s.opts.Version}
	add := func(name string, err error, detail string) {
		if err != nil {
			all.Items = append(all.Items, ServiceStatus{name, StatusProblem, err.Error()})
		} else {
			all.Items = append(all.Items, ServiceStatus{name, StatusOK, detail})
		}
	}
	workers, err := s.opts.Store.Workers(ctx)
	add("database", err, "PostgreSQL answers")
	add("object store", s.opts.Objects.Ping(ctx), "the bucket answers")
	all.Workers = workers

	var isolations, missing []string
	for _, role := range []domain.Role{domain.RoleScheduler, domain.RoleAgent, domain.RoleEvaluator} {
		if scheduler.Lacking(workers, []string{string(role)}) != nil {
			missing = append(missing, string(role))
		}
	}
	for _, w := range workers {
		takesTrials := slices.Contains(w.Offers, domain.OfferAgent) || slices.Contains(w.Offers, domain.OfferEvaluator)
		if takesTrials && !slices.Contains(isolations, w.About.Isolation) {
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
	all.Items = append(all.Items, s.retrievalStatus()...)
	return all
}

// retrievalStatus has a row for the default profile, and for any other that has been asked for.
func (s *Service) retrievalStatus() (rows []ServiceStatus) {
	for _, p := range s.opts.Retrieval.Describe() {
		row := ServiceStatus{Name: "retrieval models (" + p.ID + ")", Status: StatusWaiting, Detail: p.Detail}
		switch models.State(p.State) {
		case models.Ready:
			row.Status, row.Detail = StatusOK, p.Embedder.Name()+", "+p.Reranker.Name()
		case models.Failed:
			row.Status = StatusProblem
		case models.Absent:
			row.Detail = "They are downloaded when retrieval is first asked for."
			if !p.Default {
				continue
			}
		}
		rows = append(rows, row)
	}
	return rows
}
