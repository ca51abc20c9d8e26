package library

import (
	"errors"

	"assay/agentrun/workspace"
	"assay/deploy/disk"
)

// ErrTryAgain marks a failure to get something over the network, which another
// try may not have. Git and the installers do not say why they failed in any
// way that a program can trust, so each of their failures counts.
var ErrTryAgain = errors.New("another try may do better")

// tryAgain marks err, and leaves its message as it is. An answer that would be
// the same next time is not marked.
func tryAgain(err error) error {
	if err == nil || errors.Is(err, errFinal) || errors.Is(err, workspace.ErrNoCommit) {
		return err
	}
	return transientError{err}
}

type transientError struct{ error }

func (e transientError) Unwrap() []error { return []error{e.error, ErrTryAgain} }

// CheckSpace fails if the disk for the data or the tools is full.
func (l *Library) CheckSpace() error { return disk.Full(l.dir, l.Tools.Dir) }
