package api

import (
	"context"
	"time"

	"assay/jobs"
	"assay/jobs/domain"
)

// Services is the state of the deployment.
type Services struct {
	Items       []ServiceStatus `json:"items" nullable:"false"`
	Workers     []*Worker       `json:"workers" nullable:"false"`
	Concurrency int             `json:"concurrency"`
	Version     string          `json:"version"`
}

// ServiceStatus says how one of the things that runs depend on is doing.
type ServiceStatus struct {
	Name   string `json:"name"`
	Status string `json:"status" doc:"ok, waiting or problem."`
	Detail string `json:"detail"`
}

// Worker is one process of the deployment.
type Worker struct {
	ID       string      `json:"id"`
	Offers   []string    `json:"offers" nullable:"false" doc:"The roles, plugins, providers and private repositories that it can run."`
	About    WorkerAbout `json:"about"`
	Draining bool        `json:"draining" doc:"It finishes its jobs, and takes no more."`
	Trials   int         `json:"trials" doc:"How many it is working on."`
	SeenAt   time.Time   `json:"seenAt"`
}

// WorkerAbout is what does not change while a process lives.
type WorkerAbout struct {
	Host      string   `json:"host"`
	PID       int      `json:"pid"`
	Version   string   `json:"version"`
	Roles     []string `json:"roles" nullable:"false"`
	Isolation string   `json:"isolation"`
}

func (s *server) getServices(ctx context.Context, _ *struct{}) (Services, error) {
	all := s.Runs.Services(ctx)
	return Services{
		Items: convert(all.Items, func(s jobs.ServiceStatus) ServiceStatus { return ServiceStatus(s) }),
		Workers: convert(all.Workers, func(w *domain.Worker) *Worker {
			return &Worker{w.ID, w.Offers, WorkerAbout(w.About), w.Draining, w.Trials, w.SeenAt}
		}),
		Concurrency: all.Concurrency, Version: all.Version,
	}, nil
}
