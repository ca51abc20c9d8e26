package library

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A setup may take minutes to fail, and dozens of tasks may share it. So its failure is kept until it succeeds.

const (
	causePrefix    = "assay error:"
	quotedLogBytes = 1500
)

// ErrSetupFailed means that a repository's setup command failed for a reason
// other than the network.
var ErrSetupFailed = errors.New("the setup command failed")

// setupCause is the cause that a failed command named last, or else the end of its output.
func setupCause(output string) string {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if cause, named := strings.CutPrefix(line, causePrefix); named {
			if cause = strings.TrimSpace(cause); cause != "" {
				return strings.ToValidUTF8(fmt.Sprintf(": %.*s", quotedLogBytes, cause), "")
			}
			break
		}
	}
	return ". It ended with:\n" + strings.ToValidUTF8(
		strings.TrimSpace(output[max(0, len(output)-quotedLogBytes):]),
		"",
	)
}

// setupFailure is an [ErrSetupFailed] as it is stored.
type setupFailure struct {
	Message string `json:"message"`
	// Attempts have met it already, and are not to run the command again.
	Attempts []string `json:"attempts"`
}

func (f setupFailure) Error() string { return f.Message }
func (f setupFailure) Unwrap() error { return ErrSetupFailed }

// failurePath is another for each way to set a repository up. It needs no tool to be installed.
func (l *Library) failurePath(r Repository) string {
	data, _ := l.Stored(r)
	key, _ := json.Marshal([]any{data.Tree, r.Setup, r.Environment}) // plain strings
	return l.beside(r, fmt.Sprintf(".%.4x.failed", sha256.Sum256(key)))
}

func (l *Library) setupFailure(r Repository) (f setupFailure) {
	if text, err := os.ReadFile(l.failurePath(r)); err != nil || json.Unmarshal(text, &f) != nil {
		return setupFailure{}
	}
	return f
}

// noteSetup records how a setup ended. A fault of the network says nothing about the repository.
func (l *Library) noteSetup(r Repository, attempt string, failed error) error {
	const mostAttempts = 256
	if failed == nil {
		return os.RemoveAll(l.failurePath(r))
	} else if !errors.Is(failed, ErrSetupFailed) {
		return nil
	}
	attempts := l.setupFailure(r).Attempts
	if attempt != "" {
		attempts = append(attempts[max(0, len(attempts)-mostAttempts):], attempt)
	}
	text, _ := json.Marshal(setupFailure{failed.Error(), attempts}) // plain strings
	return writeAtomically(l.failurePath(r), text)
}

// Unbuilt says why a repository's setup command failed here, unless it has succeeded since.
func (l *Library) Unbuilt(r Repository) string {
	if r.Setup == nil {
		return ""
	}
	return l.setupFailure(r).Message
}
