package result

// Retrieval says what a retrieval setup gave the agent.
type Retrieval struct {
	RetrievalPreInjected        *bool   `json:"retrievalPreInjected" doc:"Retrieved code was added to the prompt."`
	RetrievalInjectedCharacters *int    `json:"retrievalInjectedCharacters" doc:"How much of it."`
	RetrievalInvocations        *int    `json:"retrievalInvocations" doc:"The agent's calls of the retrieval tools."`
	RetrievalIndexKey           *string `json:"retrievalIndexKey"`
}

// The evidence of a retrieval setup.
const (
	RetrievalQueriesFile = "retrieval/queries.json"
	RetrievalHitsFile    = "retrieval/hits.json"
	// RetrievalContextFile is the text that was added to the prompt.
	RetrievalContextFile    = "retrieval/context.md"
	RetrievalProvenanceFile = "retrieval/provenance.json"
	RetrievalCallsFile      = "retrieval/calls.jsonl"
)
