package result

// Retrieval says what a retrieval setup gave the agent.
type Retrieval struct {
	RetrievalPreInjected *bool   `json:"retrievalPreInjected"`
	RetrievalInvocations *int    `json:"retrievalInvocations"`
	RetrievalIndexKey    *string `json:"retrievalIndexKey"`
}
