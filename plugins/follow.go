package plugins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"assay/plugins/sdk"
)

// attachFollowers adds to a benchmark each metric that follows a suite on which its verdict preserved rests.
func (c *Catalog) attachFollowers(p *Plugin) error {
	b, followers := p.Benchmark, map[string]bool{}
	p.attached, p.ownPreserved = map[string][]string{}, b.Preserved
	for _, metric := range c.all {
		if metric.Err != nil || metric.Metric == nil || len(metric.Metric.Follows) == 0 {
			continue
		}
		followers[metric.ID] = true
		if !slices.Contains(b.Without, metric.ID) {
			p.attach(metric.ID, metric.Metric.Follows)
		}
	}
	for _, id := range b.Without {
		if !followers[id] {
			return fmt.Errorf("benchmark.without has %.100q, which never joins by itself; valid: %s", id,
				keys(followers))
		} else if StageIndex(b.Stages, id) >= 0 {
			return fmt.Errorf("%s is both in benchmark.stages and in benchmark.without", id)
		}
	}
	return nil
}

// Followed returns those of a benchmark's stages that another of them follows.
func (c *Catalog) Followed(stages []sdk.Stage) (followed []sdk.Stage) {
	for _, stage := range stages {
		if metric, err := c.Get(sdk.KindMetric, stage.Metric); err == nil {
			for _, suite := range metric.Metric.Follows {
				if i := StageIndex(stages, suite); i >= 0 {
					followed = append(followed, stages[i])
				}
			}
		}
	}
	return followed
}

// Among gives a plugin without the tools that it needs only with a suite which some stages lack.
func (p *Plugin) Among(stages []sdk.Stage) *Plugin {
	narrowed := *p
	narrowed.Tools = slices.DeleteFunc(slices.Clone(p.Tools), func(t sdk.Tool) bool {
		return t.With != "" && StageIndex(stages, t.With) < 0
	})
	return &narrowed
}

// WithAttached adds to a choice of stages those that came with them, without which preserved could not be true.
func (p *Plugin) WithAttached(chosen []string) []string {
	for id, suites := range p.attached {
		if slices.ContainsFunc(suites, func(suite string) bool { return slices.Contains(chosen, suite) }) {
			chosen = append(slices.Clip(chosen), id)
		}
	}
	return chosen
}

// attach leaves a benchmark as it is if that has made the metric a capture, or has its own rule on it.
func (p *Plugin) attach(id string, suites []string) {
	b := p.Benchmark
	at, own := -1, StageIndex(b.Stages, id)
	suites = slices.DeleteFunc(slices.Clone(suites), func(suite string) bool { return !mentions(b.Preserved, suite) })
	for _, suite := range suites {
		at = max(at, StageIndex(b.Stages, suite))
	}
	if at < 0 || (own >= 0 && b.Stages[own].Capture) {
		return
	}
	if own < 0 {
		b.Stages, p.attached[id] = slices.Insert(b.Stages, at+1, sdk.Stage{Metric: id}), suites
	}
	if !mentions(b.Preserved, id) {
		b.Preserved = fmt.Sprintf("(%s) && %s", enclosable(b.Preserved), id)
	}
}

// enclosable ends a last line that may have a comment, which would swallow what follows.
func enclosable(expression string) string {
	if expression = strings.TrimSpace(expression); strings.Contains(expression, "//") {
		return expression + "\n"
	}
	return expression
}

// StageIndex finds a metric's stage, or returns -1.
func StageIndex(stages []sdk.Stage, id string) int {
	return slices.IndexFunc(stages, func(s sdk.Stage) bool { return s.Metric == id })
}

// mentions reports whether an expression names a shipped metric.
func mentions(expression, id string) bool {
	tree, err := parser.Parse(expression)
	return err == nil && ast.Find(tree.Node, func(n ast.Node) bool {
		name, ok := n.(*ast.IdentifierNode)
		return ok && name.Value == id
	}) != nil
}
