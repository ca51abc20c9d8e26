package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"assay/artifacts"
	"assay/artifacts/result"
)

var isTreeID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`).MatchString

// Check reads all of the archive. It holds each file against the manifest, each
// record against its evidence, and the tables against the records. It returns
// the number of trials.
func (a *Archive) Check(ctx context.Context) (trials int, err error) {
	checked := map[string]bool{trialsTable: true, summaryTable: true, campaignFile: a.Campaign != nil}
	seen, tables := map[string]bool{}, newTables()
	hash := func(name string) error {
		checked[name] = true
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return a.Stream(name, func(io.Reader) error { return nil })
	}
	for _, run := range a.Runs {
		checked[runFile(run.ID)], checked[trialsFile(run.ID)] = true, true
		err := a.trials(run.ID, func(_ Trial, t *result.Trial, raw object) error {
			place := fmt.Sprint(run.ID, " ", t.Repeat, " ", t.TaskKey)
			if !isUUID(t.ID) || seen[t.ID] || seen[place] || t.RunID != run.ID {
				return errors.New("it is not a trial of this run with an id, and a task and repeat, of its own")
			}
			seen[t.ID], seen[place], trials = true, true, trials+1
			tables.add(run.ID, raw)
			return errors.Join(ctx.Err(), a.checkTrial(run, t, hash))
		})
		if err == nil && tables.counts[run.ID] == nil {
			err = errors.New(trialsFile(run.ID) + " has no trial")
		}
		if err = errors.Join(err, hash(eventsFile(run.ID))); err != nil {
			return 0, err
		}
	}
	for name := range a.listed {
		if !checked[name] {
			return 0, fmt.Errorf("the archive was altered: no trial has the file %.200s", name)
		}
	}
	var campaignID *string
	if a.Campaign != nil {
		campaignID = &a.Campaign.ID
	}
	lines := func(runID string, each func([]byte) error) error { return a.lines(trialsFile(runID), each) }
	table := func(name string, write func(io.Writer) error) error {
		made, err := sizeAndHash(name, io.Discard, write)
		if err == nil {
			err = hash(name)
		}
		if err == nil && made != a.listed[name] {
			err = fmt.Errorf("the archive was altered: %s is not the table that its rows give", name)
		}
		return err
	}
	return trials, errors.Join(
		table(trialsTable, func(w io.Writer) error { return tables.writeTrials(w, campaignID, a.Runs, lines) }),
		table(summaryTable, func(w io.Writer) error { return tables.writeSummary(w, a.Runs) }))
}

func orTrue(verdict *bool) bool { return verdict == nil || *verdict }

func (a *Archive) checkTrial(run Run, t *result.Trial, hash func(name string) error) error {
	_, hasPatch := t.Artifact(result.PatchFile)
	switch p := t.Provenance; {
	// Only a change that was too large has a verdict without one.
	case t.Status == result.Judged && !hasPatch && (orTrue(t.Passed) || orTrue(t.Performed)):
		return errors.New("it was altered: it has a verdict and no patch")
	case t.Status != result.Judged && t.Status != result.Error && t.Status != result.Skipped &&
		t.Status != result.Stopped:
		return fmt.Errorf("%.40q is not the status of a trial that has ended", t.Status)
	case p.Plugins == nil || p.Toolchain == nil || (p.DataTree != nil && !isTreeID(*p.DataTree)):
		return errors.New("its provenance is not as Assay writes it")
	case !same(t.Verified, result.Both(t.Performed, t.Preserved)):
		return errors.New("it was altered: verified is not what performed and preserved give")
	}
	err := EachArtifact(t, func(prefix string, file result.Artifact) error {
		// The prefix is where an import writes, and where its trial is read from.
		name := prefix + file.Name
		if err := errors.Join(checkPath(name), checkPath(file.Name)); err != nil {
			return err
		} else if !strings.HasPrefix(prefix, artifacts.RunPrefix(run.ID)) {
			return fmt.Errorf("the path %.200q escapes its run's folder", name)
		} else if run.Evidence != Whole {
			return nil
		} else if listed := a.listed[name]; listed.SHA256 != file.SHA256 || listed.Size != file.Size {
			return fmt.Errorf("%s was altered: it is not the file that its trial's record lists", name)
		}
		return hash(name)
	})
	_, hasResult := t.Artifact(result.ResultFile)
	if err != nil || !hasResult || run.Evidence != Whole || t.Status != result.Judged {
		return err
	}
	var stored result.Trial
	if err := a.decode(t.ArtifactPrefix+result.ResultFile, &stored); err != nil {
		return err
	} else if Verdicts(&stored) != Verdicts(t) || !slices.Equal(stored.AlwaysOpen, t.AlwaysOpen) {
		return fmt.Errorf("it was altered: its verdicts are not those of %s%s", t.ArtifactPrefix, result.ResultFile)
	}
	return nil
}

func same(a, b *bool) bool { return (a == nil) == (b == nil) && (a == nil || *a == *b) }
