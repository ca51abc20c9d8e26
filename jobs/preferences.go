package jobs

import "context"

// Preferences are the deployment's settings that can be changed while it runs.
type Preferences struct {
	RetentionBytes int64 `json:"retentionBytes"`
}

// Preferences returns those in force.
func (s *Service) Preferences(context.Context) (Preferences, error) {
	return Preferences{RetentionBytes: s.RetentionBytes}, nil
}
