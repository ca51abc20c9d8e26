package jobs

import (
	"context"

	"github.com/riverqueue/river"

	"assay/agentrun"
)

// Retrieval is what the retrieval setups need.
type Retrieval struct{}

func (s *Service) planRetrieval(context.Context, *plan) error { return nil }

func (s *Service) addIndexJobs(*river.Config) {}

func (s *Service) retrievalStatus(context.Context) []ServiceStatus { return nil }

func (j *job) index(context.Context) error { return nil }

func (j *job) offerRetrieval(context.Context, *agentrun.Spec) error { return nil }

func (j *job) recordRetrieval(agentrun.Spec, agentrun.Outcome) {}
