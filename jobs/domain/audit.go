package domain

import "assay/artifacts/result"

// Audit is what one control agent showed about one task. It outlives its run.
type Audit struct {
	TaskKey, Agent, Fingerprint string
	// Finding has no stages.
	Finding result.Judgement
}
