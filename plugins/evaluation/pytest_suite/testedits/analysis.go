package testedits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// errUnanalysed means that part of the patch could not be read, so that no edit can be shown to follow it.
var errUnanalysed = errors.New("the patch's files could not be analysed")

// analysis finds the edits that count. It only reads the workspace, which has the baseline's tests again.
type analysis struct {
	Result
	*patch
	files *lang.Change
	log   io.Writer

	change  *source.Change
	wording *source.Wording
	// patched has the patch's form of the files that were put back, and rewritten the form that is to run.
	patched   map[string]string
	rewritten map[string][]byte
}

func (a *analysis) run(ctx context.Context) (err error) {
	if len(a.tests) == 0 && !a.hasProduct() {
		return nil
	}
	defer func() {
		// See [source.Change.Checkpoint].
		failure := recover()
		if a.files.After.Err() != nil {
			err = fmt.Errorf("%w: it took too long", errUnanalysed)
		} else if failure != nil {
			err = fmt.Errorf("analyse the edits: %v", failure)
		}
	}()
	a.patched, a.rewritten = map[string]string{}, map[string][]byte{}
	for _, f := range a.written {
		a.patched[f.name] = string(f.content)
	}
	if err := a.markInvalid(ctx); err != nil {
		return err
	}
	a.readSource()
	if err := a.checkSources(); err != nil {
		return err
	}
	keeping := a.followTests()
	a.followProduct()
	a.findHarmless(keeping)
	if a.change.Old.Spent() || a.change.New.Spent() {
		return fmt.Errorf("%w: there is too much Python to read", errUnanalysed)
	}
	return nil
}

func (a *analysis) readSource() {
	tests := map[string]bool{}
	for _, c := range a.tests {
		tests[c.Path] = true
	}
	var oldData, newData []string
	for _, name := range a.productData {
		oldData, newData = append(oldData, textOf(a.req.Baseline, name)), append(newData, textOf(a.req.Workspace, name))
	}
	a.change = source.Read(a.files, a.sources, tests)
	a.wording = a.change.Wording(oldData, newData)
}

// try notes a file as unreadable if follow fails on it, so that it takes no other file with it.
func (a *analysis) try(list *[]Edit, file string, follow func() error) {
	var err error
	defer func() {
		if failure := recover(); failure != nil {
			a.change.Checkpoint()
			err = fmt.Errorf("%v", failure)
		}
		if err != nil {
			fmt.Fprintf(a.log, "[assay: %q cannot be analysed: %v]\n", file, err)
			note(list, file, "", "unreadable")
			a.Unanalysed = append(a.Unanalysed, file)
		}
	}()
	err = follow()
}

func note(list *[]Edit, file, test, kind string) {
	*list = append(*list, Edit{file, strings.ReplaceAll(test, "'", ""), kind})
}

// allows reports whether this run takes over some texts that follow a rename. Each of old is paired
// with one of now. An expected text may take a new name that Python itself prints; any other needs a run without it.
func (a *analysis) allows(file, test string, old, now []string, lookedUp bool) bool {
	for i := range min(len(old), len(now)) {
		if old[i] != now[i] && !a.wording.OnlyShowsNames(old[i], now[i], lookedUp) {
			note(&a.reworded, file, test, "string")
			return !keepsWording(a.req)
		}
	}
	return true
}

// hiding are the kinds of edit that can hide a break while every assertion stays.
var hiding = []string{"dropped", "skip", "stand_in", "monkeypatch", "hook", "runner_settings", "unreadable"}

// findHarmless keeps the files whose edits a change of the source's shape may need.
// keeping are the test modules whose patched form has all that the baseline's checks.
func (a *analysis) findHarmless(keeping []string) {
	hides := map[string]bool{}
	for _, e := range a.Rejected {
		hides[e.File] = hides[e.File] || slices.Contains(hiding, e.Kind)
	}
	keeping = slices.DeleteFunc(keeping, func(file string) bool { return hides[file] })
	if len(keeping)+len(a.harmless) == 0 || !a.change.IsReshaped() {
		a.harmless = nil
		return
	}
	a.harmless = append(a.harmless, keeping...)
	for _, c := range a.tests {
		if len(keeping) > 0 && c.Status == sdk.Added && !isRunnerFile(c.Path) {
			a.harmless = append(a.harmless, c.Path)
		}
	}
}
