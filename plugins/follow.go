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
	b, followers := p.Benchmark, map[string]string{}
	p.attached, p.ownPreserved = map[string]string{}, b.Preserved
	for _, metric := range c.all {
		if metric.Err != nil || metric.Metric == nil || metric.Metric.Follows == "" {
			continue
		}
		followers[metric.ID] = metric.Metric.Follows
		if !slices.Contains(b.Without, metric.ID) {
			p.attach(metric.ID, metric.Metric.Follows)
		}
	}
	for _, id := range b.Without {
		if followers[id] == "" {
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
			if i := StageIndex(stages, metric.Metric.Follows); i >= 0 {
				followed = append(followed, stages[i])
			}
		}
	}
	return followed
}

// WithAttached adds to a choice of stages those that came with them, without which preserved could not be true.
func (p *Plugin) WithAttached(chosen []string) []string {
	for id, suite := range p.attached {
		if slices.Contains(chosen, suite) {
			chosen = append(slices.Clip(chosen), id)
		}
	}
	return chosen
}

// attach leaves a benchmark as it is if that has made the metric a capture, or has its own rule on it.
func (p *Plugin) attach(id, suite string) {
	b := p.Benchmark
	at, own := StageIndex(b.Stages, suite), StageIndex(b.Stages, id)
	if at < 0 || !mentions(b.Preserved, suite) || (own >= 0 && b.Stages[own].Capture) {
		return
	}
	if own < 0 {
		b.Stages, p.attached[id] = slices.Insert(b.Stages, at+1, sdk.Stage{Metric: id}), suite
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
