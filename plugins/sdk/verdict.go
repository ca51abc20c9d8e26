package sdk

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const (
	maxExtension = 10
	maxPath      = 4096
)

// Check refuses a verdict that is malformed, or that its own ranges contradict.
func (v Verdict) Check() error {
	if v.Inconclusive && !v.Passed {
		return errors.New("verdict.inconclusive needs passed to be true")
	}
	if c := v.Counterexample; c != nil {
		if v.Passed || c.Script == "" {
			return errors.New("verdict.counterexample needs a script, and passed to be false")
		} else if c.Extension == "" || len(c.Extension) > maxExtension ||
			strings.Trim(c.Extension, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
			return fmt.Errorf(
				"verdict.counterexample.extension is %.40q; valid: up to %d lower-case letters and digits",
				c.Extension, maxExtension)
		}
	}
	for i, r := range v.Changes {
		if err := v.checkRange(r); err != nil {
			return fmt.Errorf("verdict.changes[%d] %w", i, err)
		}
	}
	return nil
}

func (v Verdict) checkRange(r Range) error {
	switch {
	case !fs.ValidPath(r.Path) || r.Path == "." || len(r.Path) > maxPath:
		return fmt.Errorf("has the path %.200q, which is not a file's inside the tree", r.Path)
	case r.StartLine < 0 || r.EndLine < r.StartLine || (r.StartLine == 0 && r.EndLine > 0):
		return fmt.Errorf("has the lines %d to %d; they count from 1, or are both 0", r.StartLine, r.EndLine)
	case !slices.Contains(Accounts(), r.Account):
		return fmt.Errorf("has the account %.40q; valid: %v", r.Account, Accounts())
	case r.Account == Different && v.Passed:
		return errors.New("is different, so passed must be false")
	case r.Account == Unaccounted && v.Passed && !v.Inconclusive:
		return errors.New("is unaccounted, so the verdict must fail or be inconclusive")
	}
	return nil
}
