package store

// Retrieval is what a run asks of the retrieval setups.
type Retrieval struct{}

// FrozenRetrieval is what a run freezes of the retrieval settings.
type FrozenRetrieval struct{}
