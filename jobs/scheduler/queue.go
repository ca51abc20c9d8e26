package scheduler

// PhaseArgs are the River job for whichever phase the trial is in at that epoch.
type PhaseArgs struct {
	RunID   string `json:"runId"`
	TrialID string `json:"trialId"`
	Epoch   int    `json:"epoch"`
}

// Kind names the job to River.
func (PhaseArgs) Kind() string { return "trial_phase" }

// WorkerQueue is a process's own queue, and a trial's job goes to the one that
// is chosen for it. A shared queue could neither spread trials evenly nor keep
// one from a worker that lacks its plugin or its key.
func WorkerQueue(id string) string { return "trials-" + id }
