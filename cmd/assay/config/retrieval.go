package config

// Retrieval is the key retrieval.
type Retrieval struct{}

func (Retrieval) check() error { return nil }
