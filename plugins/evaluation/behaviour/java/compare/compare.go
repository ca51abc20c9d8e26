// Package compare runs old and new Java code on the same inputs.
//
// Each version has a JVM of its own, in which the driver makes up cases, runs them and says what it saw. Only this
// package sees the results of both, so neither version's code can read or alter the other's.
package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

// Classes is one compiled version of the project.
type Classes interface {
	ClassFiles(source string) []string
	ClassPath(source string) []string
	Recompiled() []string
}

// Project is what running needs.
type Project struct {
	// JDK is the home of the project's JDK, and Driver the prefix of the tool that has the driver.
	JDK, Driver       string
	Baseline, Patched Classes
	// Reference is nil if the task has none. It is called only if its classes are needed.
	Reference func() (Classes, error)
	// Sources is the baseline's tree.
	Sources fs.FS
	IsTest  func(source string) bool
	// Doubt, if set, is why a difference may come from how the classes were put together.
	Doubt string
}

// Run gives an outcome for each target, even if ctx ends first.
func Run(ctx context.Context, p Project, explanation account.Explanation, log io.Writer) ([]account.Outcome, error) {
	scratch, err := os.MkdirTemp("", "assay-compare-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	m := &machine{jdk: p.JDK, driver: p.Driver, scratch: scratch, log: log}
	outcomes := make([]account.Outcome, len(explanation.Targets))
	var found error
	for _, targets := range groups(p, explanation.Targets) {
		c := &comparison{Project: p, machine: m, explanation: explanation, open: targets, outcomes: outcomes}
		err := found
		if err == nil {
			err = c.run(ctx)
		}
		if errors.Is(err, errDiffers) {
			found = err
		} else if ctx.Err() != nil {
			err = errors.New("the comparison reached its time limit")
		}
		for _, target := range c.open {
			if err != nil && outcomes[target].Account == "" {
				outcomes[target] = unaccounted(err.Error())
			}
		}
	}
	return outcomes, nil
}

// errDiffers ends the work, since one counterexample decides the verdict.
var errDiffers = errors.New("it was not run to the end, since a difference was found already")

// groups puts together the targets that have one class path, and must agree with the same version.
func groups(p Project, targets []account.Target) (all [][]int) {
	var keys []string
	for i, t := range targets {
		key := fmt.Sprint(t.Reference != nil, strings.Join(p.Patched.ClassPath(t.New.Path), ":"))
		at := slices.Index(keys, key)
		if at < 0 {
			at, keys, all = len(keys), append(keys, key), append(all, nil)
		}
		all[at] = append(all[at], i)
	}
	return all
}

func unaccounted(why string) account.Outcome {
	return account.Outcome{Account: sdk.Unaccounted, Why: why}
}
