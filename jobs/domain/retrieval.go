package domain

import "assay/rag/models"

// Retrieval is what a run asks of the retrieval setups.
type Retrieval struct {
	Profile string `json:"profile,omitempty"`
	// Also give the agent tools for definitions and references, which blur the difference between the two setups.
	Navigation bool `json:"navigation,omitempty"`
}

// FrozenRetrieval is what a run freezes of the retrieval settings.
type FrozenRetrieval struct {
	Profile models.Profile `json:"profile"`
	// At most Hits are injected, in at most Budget characters.
	Hits   int `json:"hits"`
	Budget int `json:"budget"`
}
