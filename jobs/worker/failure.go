package worker

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"assay/agentrun/gateway"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/library"
)

// failure is an error with the reason that its trial ends in.
type failure struct {
	reason string
	error
}

func (f failure) Unwrap() error { return f.error }

// classify gives the reason for a phase's error, and whether another try may do better.
// It goes by the error's type alone, since the text may quote an agent or a test.
func classify(err error, took time.Duration) (reason string, transient bool) {
	f, explained := errors.AsType[failure](err)
	switch {
	case explained && f.reason == result.ReasonProviderFailed, explained && f.reason == result.ReasonRequestFailed,
		explained && f.reason == result.ReasonAgentNotStarted:
		return f.reason, false
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return result.ReasonDiskFull, false
	case !explained:
		return result.ReasonPlatformError, true
	}
	// A download that broke off, as opposed to a build that failed after minutes.
	return f.reason, f.reason == result.ReasonProvisionFailed && took < time.Minute &&
		errors.Is(err, library.ErrTryAgain)
}

// provisionFailure keeps a more exact reason, if err has one.
func provisionFailure(err error) error {
	if _, explained := errors.AsType[failure](err); explained {
		return err
	}
	return failure{result.ReasonProvisionFailed, err}
}

// providerFailure is the error of a trial that its provider failed.
func providerFailure(provider string, a gateway.Account) failure {
	if a.Cause.Particular() {
		err := fmt.Errorf("the provider %s failed a request: %s", provider, a.Failure)
		return failure{result.ReasonRequestFailed, err}
	}
	return failure{result.ReasonProviderFailed, fmt.Errorf("the provider %s failed: %s", provider, a.Failure)}
}

// setupFailure notes in the record, and gives as the reason, a setup that could not be provided.
func (j *job) setupFailure(err error) error {
	if !errors.Is(err, setup.ErrUnavailable) {
		return err
	}
	j.record.Setup = result.Setup{SetupCompliance: new(result.SetupUnavailable), SetupExercised: new(false)}
	return failure{result.ReasonSetupUnavailable, err}
}
