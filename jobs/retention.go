package jobs

import "context"

func (s *Service) prune(context.Context) error { return nil }
