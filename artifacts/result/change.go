package result

import (
	"fmt"
	"strings"
)

// MaxChanges is the most ranges that a record holds.
const MaxChanges = 300

const (
	// ChangesFile has all of a trial's ranges, if its record has not.
	ChangesFile = "eval/changes.json"
	// CounterexamplePrefix and an extension name the script that shows a difference.
	CounterexamplePrefix = "eval/counterexample."
)

// SuiteAlone is said of a trial whose changed lines no gate accounts for.
const SuiteAlone = "The suite alone decided on behaviour: no stage accounted for the changed lines."

// Change is a run of lines in one file, and how they were accounted for.
type Change struct {
	Path      string `json:"path"`
	StartLine int    `json:"startLine" doc:"From 1, in the patched file. It is 0 for a file without lines."`
	EndLine   int    `json:"endLine" doc:"The last line."`
	Deleted   bool   `json:"deleted,omitempty" doc:"The lines have nothing in their place, and are numbered as at baseline."`
	Account   string `json:"account" enum:"inert,refactoring,reference,compared,different,unaccounted"`
	Why       string `json:"why,omitempty" doc:"A short phrase for a person."`
}

// AllChanges is the content of [ChangesFile].
type AllChanges struct {
	FormatVersion int      `json:"formatVersion"`
	Changes       []Change `json:"changes"`
}

// Counterexample names the artifact that shows a difference, or is empty.
func (t *Trial) Counterexample() string {
	for _, a := range t.Artifacts {
		if strings.HasPrefix(a.Name, CounterexamplePrefix) && strings.Count(a.Name, "/") == 1 {
			return a.Name
		}
	}
	return ""
}

// Label says which lines they are, and how they were accounted for.
func (c Change) Label() string {
	label := c.Account
	if c.StartLine > 0 {
		lines := fmt.Sprintf("lines %d-%d", c.StartLine, c.EndLine)
		if c.StartLine == c.EndLine {
			lines = fmt.Sprint("line ", c.StartLine)
		}
		if c.Deleted {
			lines = "old " + lines
		}
		label += ", " + lines
	}
	if c.Why != "" {
		label += ": " + c.Why
	}
	return label
}
