package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/artifacts/result"
)

// condition is something that must be alike for runs to be comparable. Rows
// differ in it if they have the same kind and subject, and another value.
type condition struct{ kind, subject, value string }

func conditionsOf(t *result.Trial, facts result.RunFacts) []condition {
	p := t.Provenance
	var gates []string
	for _, stage := range t.Stages {
		if stage.Gate {
			gates = append(gates, stage.ID)
		}
	}
	selfCheck := "off"
	if check := facts["selfCheck"]; check.Get("grader").Bool() {
		selfCheck = check.Get("attempts").String() + " attempts with the grader's verdict"
	} else if check.IsObject() {
		selfCheck = check.Get("attempts").String() + " attempts"
	}
	all := []condition{
		{differentData, "the source of " + t.PairKey, p.DataPin},
		{differentData, "the files of " + t.ClusterKey, result.OrZero(p.DataTree)},
		{differentData, "the file that defines " + t.TaskKey, result.OrZero(p.TaskFileSHA256)},
		{differentEvaluator, "Assay", p.AssayVersion},
		{differentEvaluator, "the overrides", p.JudgingOverrides()},
		{differentEvaluator, "the gates", strings.Join(gates, ", ")},
		{
			differentServedModel, "what was served for " + result.OrZero(t.Model),
			strings.Join(slices.Sorted(slices.Values(p.ServedModels)), " and "),
		},
		{differentServedModel, "the model of the run " + t.RunID, result.OrZero(t.Model)},
		{differentSelfCheck, "the self-check", selfCheck},
		{differentIsolation, "the sandbox", result.OrZero(p.Isolation)},
		{differentConcurrency, "trials at once", fmt.Sprint(p.Concurrency)},
	}
	for _, stage := range t.Stages {
		if _, isSuite := stage.Outputs["testsCompared"]; isSuite && stage.Gate {
			command := "the project's own"
			if stage.Outputs[result.OutputAltered] == true {
				command = "altered to select tests"
			}
			all = append(all, condition{differentEvaluator, "the command of " + stage.ID, command})
		}
	}
	// Nobody knows what the maker of a prediction was told.
	if facts["origin"].Str != "score" {
		all = append(all, condition{differentPrompt, "its override", p.PromptOverride()})
	}
	if t.Provider != nil {
		all = append(all,
			condition{differentServedModel, "the provider of " + result.OrZero(t.Model), *t.Provider},
			condition{differentSampling, "what is pinned", settingsOf(facts["sampling"], "")},
			condition{differentBudget, "a trial's", settingsOf(facts["budget"], "trial")})
	}
	for _, s := range p.Served {
		all = append(all, condition{
			differentServedModel, "the weights of " + result.OrZero(t.Model), result.OrZero(s.Digest),
		})
	}
	if seconds := facts["timeoutSeconds"]; seconds.Int() > 0 {
		all = append(all, condition{differentTimeout, "the agent's time", fmt.Sprint(seconds.Int(), " s")})
	}
	if retrieval := facts["retrieval"]; retrieval.IsObject() {
		all = append(all, condition{
			differentRetrieval, "the retrieval", fmt.Sprintf("%s, navigation %t", retrieval.Get("profile"),
				retrieval.Get("navigation").Bool()),
		})
	}
	if p.DataMatchesPin != nil && !*p.DataMatchesPin {
		all = append(all, condition{unpinnedData, "", t.ClusterKey})
	}
	for name, revision := range p.Plugins {
		if result.Judges(name) {
			all = append(all, condition{differentEvaluator, name, revision})
		}
	}
	for name, version := range p.Toolchain {
		all = append(all, condition{differentToolchain, name + " for " + t.ClusterKey, version})
	}
	return slices.DeleteFunc(all, func(c condition) bool { return c.value == "" })
}

// settingsOf gives the fields of an object that have a prefix, in one order.
func settingsOf(object gjson.Result, prefix string) string {
	var fields []string
	for name, value := range object.Map() {
		if strings.HasPrefix(name, prefix) {
			fields = append(fields, name+" "+value.String())
		}
	}
	slices.Sort(fields)
	return cmp.Or(strings.Join(fields, ", "), "none")
}

// The codes of the warnings about conditions.
const (
	differentData        = "different_data"
	differentEvaluator   = "different_evaluator"
	differentToolchain   = "different_toolchain"
	differentServedModel = "different_served_model"
	differentSelfCheck   = "different_self_check"
	differentTimeout     = "different_timeout"
	differentIsolation   = "different_isolation"
	differentConcurrency = "different_concurrency"
	differentRetrieval   = "different_retrieval"
	differentPrompt      = "different_prompt"
	differentSampling    = "different_sampling"
	differentBudget      = "different_budget"
	unpinnedData         = "unpinned_data"
)

// warnOfConditions also finds a condition that changed within one run.
func (c *comparer) warnOfConditions(arms []*arm) {
	seenIn := map[condition][]*arm{}
	for _, a := range arms {
		for _, r := range a.rows {
			for _, cond := range r.conditions {
				if in := seenIn[cond]; len(in) == 0 || in[len(in)-1] != a {
					seenIn[cond] = append(in, a)
				}
			}
		}
	}
	sorted := slices.SortedFunc(maps.Keys(seenIn), func(a, b condition) int {
		return cmp.Or(cmp.Compare(seenIn[a][0].Key, seenIn[b][0].Key), cmp.Compare(a.value, b.value))
	})
	codes, kinds := groupBy(sorted, func(c condition) string { return c.kind })
	for _, code := range codes {
		var found []string
		subjects, values := groupBy(kinds[code], func(c condition) string { return c.subject })
		for _, subject := range subjects {
			var each []string
			for _, cond := range values[subject] {
				each = append(each, fmt.Sprintf("%.120s in %s", cond.value, keysOf(seenIn[cond])))
			}
			if code == unpinnedData {
				c.warn(code, "These files differ from the benchmark's pin: %s.", joinFirst(each, "; ", 3))
			} else if len(each) > 1 {
				found = append(found, subject+": "+joinFirst(each, " / ", 4))
			}
		}
		if found != nil {
			what := strings.NewReplacer("different_", "", "self_check", "self-check mode", "_", " ").Replace(code)
			c.warn(code, "The trials differ in %s (%s).", what, joinFirst(found, "; ", 3))
		}
	}
}
