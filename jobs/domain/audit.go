package domain

import "assay/artifacts/result"

// Audit is what one control agent showed about one task. It outlives its run.
type Audit struct {
	TaskKey, Agent, Fingerprint string
	// Finding has no stages.
	Finding result.Judgement
}

// HasFinding reports whether a trial has shown something about its task. A fault of the platform shows nothing.
func HasFinding(t result.Trial) bool {
	reason := result.OrZero(t.Reason)
	return t.Status == result.Judged || reason == result.ReasonBaselineFailed || reason == result.ReasonStageError ||
		reason == result.ReasonSolutionFailed
}

// Slips is how many slips an audit asks for, over all of its tasks, and from which seed.
type Slips struct {
	Count int   `json:"count"`
	Seed  int64 `json:"seed"`
}
