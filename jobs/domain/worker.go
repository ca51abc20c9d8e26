package domain

import (
	"slices"
	"time"

	"assay/plugins/sdk"
)

// The roles that take a trial's jobs, as a worker offers them.
const (
	OfferAgent     = string(RoleAgent)
	OfferEvaluator = string(RoleEvaluator)
)

// ProviderOffer is what a worker offers if it has a provider's key.
func ProviderOffer(name string) string { return "providers/" + name }

// Needs lists what a worker must offer to play a role for the run.
func (s Settings) Needs(role string) []string {
	req := s.Request
	needs := []string{role, string(sdk.KindBenchmark) + "/" + req.Benchmark}
	stages := s.SelfCheckStages
	if role == OfferEvaluator {
		stages = slices.Concat(stages, s.Stages)
	} else {
		needs = append(needs, string(sdk.KindAgent)+"/"+req.Agent)
		if req.Provider != "" {
			needs = append(needs, ProviderOffer(req.Provider))
		}
	}
	for _, stage := range stages {
		needs = append(needs, string(sdk.KindMetric)+"/"+stage.Metric)
	}
	return append(needs, s.Credentials...)
}

// Worker is one process of the deployment.
type Worker struct {
	ID       string
	Queue    string
	Offers   []string // The roles, plugins, providers and private repositories that it can run.
	About    WorkerAbout
	Draining bool // It finishes its jobs, and takes no more.
	Trials   int
	SeenAt   time.Time
}

// WorkerAbout is what does not change while a process lives.
type WorkerAbout struct {
	Host      string   `json:"host"`
	PID       int      `json:"pid"`
	Version   string   `json:"version"`
	Roles     []string `json:"roles"`
	Isolation string   `json:"isolation"`
}
