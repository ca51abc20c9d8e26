package result

const (
	// AuditFacet is the facet that holds a task's audit status.
	AuditFacet = "audit"
	// Unsound is the audit status of a task whose verdicts cannot be trusted.
	Unsound = "unsound"
)
