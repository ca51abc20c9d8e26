package result

// The reasons that the platform gives. A failed metric gives its own.
const (
	// For judged trials.
	ReasonVerified       = "verified"
	ReasonNotMeasured    = "not_measured"
	ReasonGateFailed     = "gate_failed"
	ReasonPatchTooLarge  = "patch_too_large"
	ReasonPatchInvalid   = "patch_does_not_apply"
	ReasonBuildFailed    = "build_failed"
	ReasonRegressed      = "tests_regressed"
	ReasonTestsWithdrawn = "tests_withdrawn"
	ReasonTestsTimedOut  = "tests_timed_out"
	ReasonStageAborted   = "stage_aborted"
	ReasonRunnerSilenced = "runner_silenced"
	ReasonUnaccounted    = "change_unaccounted"

	// For judged trials whose patch is empty, if the agent did not end well.
	ReasonAgentCrashed    = "agent_crashed"
	ReasonAgentTimedOut   = "agent_timed_out"
	ReasonAgentOverBudget = "agent_over_budget"

	// For trials in error.
	ReasonProvisionFailed  = "provision_failed"
	ReasonBaselineFailed   = "baseline_failed"
	ReasonSolutionFailed   = "solution_failed"
	ReasonProviderFailed   = "provider_failed"
	ReasonRequestFailed    = "request_failed"
	ReasonAgentNotStarted  = "agent_not_started"
	ReasonSetupUnavailable = SetupUnavailable
	ReasonStageError       = "stage_error"
	ReasonWorkerLost       = "worker_lost"
	ReasonDiskFull         = "disk_full"
	ReasonPlatformError    = "platform_error"
)
