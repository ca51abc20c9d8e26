package main

import (
	"context"

	"assay/jobs"
)

func (s *stack) openRetrieval(context.Context, *jobs.Options) error { return nil }

func (d *doctor) checkRetrieval(context.Context) {}
