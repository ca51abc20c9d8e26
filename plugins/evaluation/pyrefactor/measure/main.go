// Measure prints the precision and recall of pyrefactor's detections on
// RefactoringMiner's labelled Python commits.
//
//	go run ./plugins/evaluation/pyrefactor/measure [-part all|development|held-out] [-v] DIR
//
// DIR is src/test/resources/oracle in a checkout of RefactoringMiner.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/lang"
)

func main() {
	part := flag.String("part", "all", "the commits to measure: all, development or held-out")
	verbose := flag.Bool("v", false, "list every disagreement with the labels")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), *part, *verbose); err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, part string, verbose bool) error {
	if len(args) != 1 || !slices.Contains([]string{"all", "development", "held-out"}, part) {
		return errors.New("usage: measure [-part all|development|held-out] [-v] DIR")
	}
	s, err := measure(ctx, args[0], part)
	if err != nil {
		return err
	}
	if verbose {
		fmt.Println(strings.Join(s.notes, "\n"))
	}
	fmt.Print(s.table())
	return nil
}

// tally counts the true labels, the detections, those that agree, how many
// of these a task can request, and how many of those the verdict passes.
type tally struct{ labels, detections, agreed, tasks, passed int }

type score struct {
	commits int
	byType  map[string]*tally
	notes   []string
}

func measure(ctx context.Context, dir, part string) (*score, error) {
	var commits []commit
	if err := readJSON(filepath.Join(dir, "python-dataset", "data.json"), &commits); err != nil {
		return nil, err
	}
	s := &score{byType: map[string]*tally{}}
	for _, m := range measured {
		s.byType[m.kind] = &tally{}
	}
	for _, c := range commits {
		if part != "all" && c.heldOut() != (part == "held-out") {
			continue
		}
		if err := s.add(ctx, dir, c); err != nil {
			return nil, fmt.Errorf("commit %s: %w", c.ID, err)
		}
	}
	return s, nil
}

// add matches labels and detections one to one. A detection without a true label is wrong.
func (s *score) add(ctx context.Context, dir string, c commit) error {
	sides, err := c.trees(dir)
	if err != nil {
		return err
	}
	result, err := sides.detect(ctx)
	if err != nil {
		return err
	}
	s.commits++
	note := func(what string, about any) {
		s.notes = append(s.notes, fmt.Sprintf("%s-%.8s %s %v", c.project(), c.ID, what, about))
	}
	open := slices.DeleteFunc(result.Detections, func(d lang.Refactoring) bool { return s.byType[d.Type] == nil })
	for _, d := range open {
		s.byType[d.Type].detections++
	}
	seen := map[string]bool{}
	for _, label := range c.Labels {
		label.Type = kindOf(label.Type, label.Description)
		t := s.byType[label.Type]
		if t == nil || !strings.HasSuffix(label.Validation, "TP") || seen[label.Description] {
			continue
		}
		seen[label.Description] = true
		t.labels++
		i := slices.IndexFunc(open, parseLabel(label.Type, label.Description).matches)
		if i < 0 {
			note("missed", label.Description)
			continue
		}
		t.agreed++
		switch why, err := sides.judge(ctx, open[i]); {
		case err != nil:
			note("no task", label.Type+": "+err.Error())
		case why == "":
			t.tasks++
			t.passed++
		default:
			t.tasks++
			note("refused", label.Type+": "+why)
		}
		open = slices.Delete(open, i, i+1)
	}
	for _, d := range open {
		note("unlabelled", d)
	}
	for _, why := range result.Skipped {
		note("skipped", why)
	}
	return nil
}

func (s *score) table() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%d commits\n\n", s.commits)
	out.WriteString(
		"| Type | Labels | Detected | Agreed | Precision | Recall | Verdict passes |\n|---|--:|--:|--:|--:|--:|--:|\n")
	row := func(name string, t tally) {
		fmt.Fprintf(&out, "| %s | %d | %d | %d | %s | %s | %d of %d |\n",
			name, t.labels, t.detections, t.agreed, ratio(t.agreed, t.detections), ratio(t.agreed, t.labels),
			t.passed, t.tasks)
	}
	var methods, all tally
	for _, m := range measured {
		t := *s.byType[m.kind]
		row(m.kind, t)
		all = all.plus(t)
		if strings.HasSuffix(m.kind, "Method") {
			methods = methods.plus(t)
		}
	}
	row("The six method types", methods)
	row("All", all)
	return out.String()
}

func (t tally) plus(u tally) tally {
	return tally{
		t.labels + u.labels, t.detections + u.detections, t.agreed + u.agreed, t.tasks + u.tasks, t.passed + u.passed,
	}
}

func ratio(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3f", float64(part)/float64(whole))
}
