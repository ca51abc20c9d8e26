package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/artifacts/result"
)

// RunCondition is one thing that a run's judged trials were sent or served with.
type RunCondition struct {
	Name    string           `json:"name" doc:"A stable code, such as reasoning_effort or host."`
	Label   string           `json:"label"`
	Values  []ConditionValue `json:"values" nullable:"false" doc:"Most frequent first. A trial may have several."`
	Unknown int              `json:"unknown" doc:"The judged trials for which it is not known."`
}

// ConditionValue is one value of a [RunCondition].
type ConditionValue struct {
	Value  string `json:"value" doc:"As text. A setting that was left to the provider is: not sent."`
	Trials int    `json:"trials"`
}

const notSent = "not sent"

// A callCondition reads one condition from a trial. It gives no value if that is not known.
type callCondition struct {
	name, label string
	read        func(*result.Conditions) []string
}

// dropped is shown and never flagged: what matters of it is "not sent" in the other conditions.
const dropped = "dropped"

var callConditions = []callCondition{
	{"wire", "wire format", sent(func(s result.Sent) *string { return &s.Wire })},
	{"reasoning_effort", "reasoning effort", sent(func(s result.Sent) *string { return s.ReasoningEffort })},
	{"thinking", "thinking", sent(func(s result.Sent) *string { return s.Thinking })},
	{"temperature", "temperature", sent(func(s result.Sent) *string { return decimal(s.Temperature) })},
	{"top_p", "top-p", sent(func(s result.Sent) *string { return decimal(s.TopP) })},
	{"top_k", "top-k", sent(func(s result.Sent) *string { return decimal(s.TopK) })},
	{"seed", "seed", sent(func(s result.Sent) *string { return s.Seed })},
	{"output_limit", "output limit", sent(func(s result.Sent) *string { return amount(s.MaxOutputTokens) })},
	{"host", "host", served(func(s result.Served) *string { return s.Host })},
	{"quantization", "quantization", served(func(s result.Served) *string { return s.Quantization })},
	{"context", "context", func(c *result.Conditions) []string {
		if tokens := cmp.Or(c.ContextAvailable, c.ContextTold); tokens > 0 {
			return []string{humanize.Comma(tokens)}
		}
		return nil
	}},
	{dropped, "dropped", func(c *result.Conditions) []string { return slices.Clone(c.Dropped) }},
}

func sent(field func(result.Sent) *string) func(*result.Conditions) []string {
	return func(c *result.Conditions) (values []string) {
		for _, s := range c.Sent {
			values = append(values, cmp.Or(result.OrZero(field(s)), notSent))
		}
		return values
	}
}

func served(field func(result.Served) *string) func(*result.Conditions) []string {
	return func(c *result.Conditions) (values []string) {
		for _, s := range c.Served {
			if value := field(s); value != nil {
				values = append(values, *value)
			}
		}
		return values
	}
}

func decimal(f *float64) *string {
	if f == nil {
		return nil
	}
	return new(strconv.FormatFloat(*f, 'g', -1, 64))
}

func amount(n *int64) *string {
	if n == nil {
		return nil
	}
	return new(humanize.Comma(*n))
}

// runConditions leaves out what is known of no trial.
func runConditions(rows []*Row) (all []RunCondition) {
	rows = where(rows, func(r *Row) bool { return r.Status == result.Judged })
	for _, a := range callConditions {
		condition, trials := RunCondition{Name: a.name, Label: a.label}, map[string]int{}
		for _, r := range rows {
			values := a.read(&r.calls)
			slices.Sort(values)
			for _, value := range slices.Compact(values) {
				trials[value]++
			}
			if len(values) == 0 && (a.name != dropped || len(r.calls.Sent) == 0) {
				condition.Unknown++
			}
		}
		for value, n := range trials {
			condition.Values = append(condition.Values, ConditionValue{value, n})
		}
		slices.SortFunc(condition.Values, func(a, b ConditionValue) int {
			return cmp.Or(b.Trials-a.Trials, cmp.Compare(a.Value, b.Value))
		})
		if len(trials) > 0 {
			all = append(all, condition)
		}
	}
	return all
}

func (r *ComparedRun) condition(name string) RunCondition {
	if i := slices.IndexFunc(r.Conditions, func(c RunCondition) bool { return c.Name == name }); i >= 0 {
		return r.Conditions[i]
	}
	return RunCondition{}
}

// set gives the values in one order, however frequent they are.
func (c RunCondition) set() (values []string) {
	for _, v := range c.Values {
		values = append(values, fmt.Sprintf("%.100s", v.Value))
	}
	slices.Sort(values)
	return values
}

// warnOfCalls flags the runs that differ in what was sent or served, and each that is mixed within itself.
func (c *comparer) warnOfCalls(arms []*arm) {
	for _, a := range callConditions {
		if a.name == dropped {
			continue
		}
		known := slices.DeleteFunc(slices.Clone(arms), func(r *arm) bool { return r.condition(a.name).Values == nil })
		sets, alike := groupBy(known, func(r *arm) string { return strings.Join(r.condition(a.name).set(), "\n") })
		slices.SortFunc(sets, func(x, y string) int {
			return slices.Index(arms, alike[x][0]) - slices.Index(arms, alike[y][0])
		})
		var each []string
		for _, set := range sets {
			each = append(each, joinFirst(strings.Split(set, "\n"), " or ", 4)+" in "+keysOf(alike[set]))
		}
		if len(each) > 1 {
			c.warn("different_"+a.name, "The runs differ in %s: %s.", a.label, joinFirst(each, "; ", 6))
		}
		for _, r := range known {
			var parts []string
			for _, v := range r.condition(a.name).Values {
				parts = append(parts, fmt.Sprintf("%.100s in %s", v.Value, plural(v.Trials, "trial")))
			}
			if len(parts) > 1 {
				c.warn("mixed_"+a.name, "%s is mixed in %s: %s.", r.Key, a.label, joinFirst(parts, "; ", 4))
			}
		}
	}
}

// warnOfProviderErrors flags a run that lost trials to its provider, since those are in no rate.
func (c *comparer) warnOfProviderErrors(a *arm) {
	failed := count(a.rows, func(r *Row) bool {
		return r.Status == result.Error &&
			(r.Reason == result.ReasonProviderFailed || r.Reason == result.ReasonRequestFailed)
	})
	ended := a.Reported.Trials.Judged + a.Reported.Trials.Error
	if failed > 0 {
		c.warn("provider_errors", "%s: its provider failed in %d of %s. Long trials fail more often, "+
			"so the rest may be the easier ones; resume the run before you compare it.",
			a.Key, failed, plural(ended, "trial"))
	}
}

// flags gives the warnings about what was sent and served, and the labels of the conditions that they are about.
func (c *Comparison) flags() (messages, labels []string) {
	for _, a := range callConditions {
		for _, w := range c.Warnings {
			if w.Code == "different_"+a.name || w.Code == "mixed_"+a.name {
				messages, labels = append(messages, w.Message), append(labels, a.label)
			}
		}
	}
	return messages, slices.Compact(labels)
}

// caveats go under the tables that a paper may include alone.
func (c *Comparison) caveats() (sentences []string) {
	if _, labels := c.flags(); labels != nil {
		sentences = append(sentences, "The trials differ in "+strings.Join(labels, ", ")+".")
	}
	for _, w := range c.Warnings {
		if w.Code == "provider_errors" {
			sentences = append(sentences, w.Message)
		}
	}
	return sentences
}

func (c *Comparison) conditionsTable() *Table {
	flags, _ := c.flags()
	t := &Table{
		Name: "conditions", Title: "What was sent and served", Header: []string{"Run"},
		Note: strings.Join(append([]string{
			"In the judged trials, without side calls. Context and output limit are in tokens. " +
				"A setting that no run sent has no column, and a dash means that nothing is recorded.",
		}, flags...), " "),
	}
	shown := slices.DeleteFunc(slices.Clone(callConditions), func(a callCondition) bool {
		return !slices.ContainsFunc(c.Runs, func(r ComparedRun) bool {
			return slices.ContainsFunc(r.condition(a.name).set(), func(value string) bool { return value != notSent })
		})
	})
	if len(shown) == 0 {
		return t
	}
	for _, a := range shown {
		t.Header = append(t.Header, capital(a.label))
	}
	t.Labels = len(t.Header)
	for _, r := range c.Runs {
		row := []any{r.name()}
		for _, a := range shown {
			row = append(row, r.condition(a.name).text())
		}
		t.add(row...)
	}
	return t
}

// text has each value's number of trials, unless all trials had the one value.
func (c RunCondition) text() string {
	var parts []string
	for _, v := range c.Values {
		if len(c.Values) == 1 && c.Unknown == 0 || c.Name == dropped {
			parts = append(parts, v.Value)
		} else {
			parts = append(parts, fmt.Sprintf("%s (%d)", v.Value, v.Trials))
		}
	}
	if c.Unknown > 0 && c.Name != dropped {
		parts = append(parts, fmt.Sprintf("unknown (%d)", c.Unknown))
	}
	return cmp.Or(joinFirst(parts, ", ", 4), none)
}
