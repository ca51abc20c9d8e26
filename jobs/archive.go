package jobs

import (
	"context"

	"github.com/riverqueue/river"

	"assay/jobs/store"
)

func (s *Service) addArchiveJobs(*river.Config) {}

func (s *Service) forgetArchives(context.Context, *store.Run) error { return nil }
