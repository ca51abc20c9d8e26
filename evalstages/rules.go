package evalstages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"assay/artifacts/result"
)

// Rules are a benchmark's expressions for the verdicts.
//
// A gate's id, with underscores for hyphens and dots, stands for whether it
// passed, and id.name for one of its outputs. Passed may also use performed,
// preserved and verified. A gate that did not run is unknown, and so is an
// output that is null or absent, and an expression whose value depends on either. An
// inconclusive gate is unknown, but its outputs are not.
type Rules struct {
	Performed string `json:"performed"`
	Preserved string `json:"preserved"`
	Passed    string `json:"passed"`
}

var verdictNames = []string{"performed", "preserved", "verified"}

var nameOf = strings.NewReplacer("-", "_", ".", "_").Replace

// Check refuses rules that do not parse, or that name anything but the gates.
func (r Rules) Check(gateIDs []string) error {
	var gates []string
	for _, id := range gateIDs {
		gates = append(gates, nameOf(id))
	}
	for _, rule := range []struct {
		name, text string
		known      []string
	}{
		{"performed", r.Performed, gates},
		{"preserved", r.Preserved, gates},
		{"passed", r.Passed, slices.Concat(gates, verdictNames)},
	} {
		if rule.text == "" {
			continue
		}
		node, err := parse(rule.text)
		if err != nil {
			return fmt.Errorf("the expression for %s: %w", rule.name, err)
		}
		used := names(node)
		if len(used) == 0 {
			return fmt.Errorf("the expression for %s names no gate; valid: %s", rule.name,
				strings.Join(rule.known, ", "))
		}
		for _, name := range used {
			if !slices.Contains(rule.known, name) {
				return fmt.Errorf("the expression for %s names %q, which is not a gate; valid: %s", rule.name, name,
					strings.Join(rule.known, ", "))
			}
		}
	}
	return nil
}

// CheckOutputs refuses rules that name an output which a gate does not have.
// Those that Assay adds to a suite's need not be given.
func (r Rules) CheckOutputs(gateID string, suite bool, outputs []string) error {
	if suite {
		outputs = union(outputs, suiteOutputs)
	}
	for _, text := range []string{r.Performed, r.Preserved, r.Passed} {
		node, err := parse(text)
		if err != nil {
			continue
		}
		for _, ref := range references(node) {
			if ref.gate == nameOf(gateID) && ref.output != "" && !slices.Contains(outputs, ref.output) {
				return fmt.Errorf("the expression %q names %q, which is not an output of %s; valid: %s",
					text, ref.output, gateID, cmp.Or(strings.Join(outputs, ", "), "none"))
			}
		}
	}
	return nil
}

// Uses reports whether an expression names a gate.
func Uses(expression, gateID string) bool {
	node, err := parse(expression)
	return err == nil && slices.Contains(names(node), nameOf(gateID))
}

// decide fills in the verdicts and their reason from the stages.
func (r Rules) decide(j *result.Judgement, findings []finding) (err error) {
	f := facts{truth: map[string]*bool{}, outputs: map[string]map[string]any{}}
	for _, s := range findings {
		if s.Gate {
			f.outputs[nameOf(s.ID)] = s.outputs
		}
		if s.Gate && (s.advisory || !s.Inconclusive && s.Status != result.StageError) {
			f.truth[nameOf(s.ID)] = new(s.advisory || s.Status == result.StagePassed)
		}
	}
	performed, err := f.evaluate(r.Performed)
	if err != nil {
		return err
	}
	preserved, err := f.evaluate(r.Preserved)
	if err != nil {
		return err
	}
	verified := result.Both(performed, preserved)
	f.truth["performed"], f.truth["preserved"], f.truth["verified"] = performed, preserved, verified
	if j.Passed, err = f.evaluate(cmp.Or(r.Passed, "verified")); err != nil {
		return err
	}
	j.Performed, j.Preserved, j.Verified, j.AlwaysOpen = performed, preserved, verified, r.alwaysOpen(findings)
	var missing []string
	for _, text := range []string{r.Performed, r.Preserved} {
		if node, err := parse(text); err == nil {
			missing = union(missing, names(node))
		}
	}
	explain(j, slices.DeleteFunc(missing, func(name string) bool {
		_, ran := f.outputs[name]
		return ran
	}))
	accounts := slices.ContainsFunc(findings, func(f finding) bool { return f.Gate && f.changes != nil })
	if result.OrZero(verified) && !accounts && j.Evidence != result.EvidenceNone {
		j.Message += " " + result.SuiteAlone
	}
	return nil
}

// refutePreserved reports whether preserved is false, whatever the gates find that have not answered.
func (r Rules) refutePreserved(findings []finding) bool {
	var j result.Judgement
	return r.decide(&j, findings) == nil && j.Preserved != nil && !*j.Preserved
}

// explain gives the reason. missing has the gates that verified needs, and that did not run.
func explain(j *result.Judgement, missing []string) {
	failed := slices.IndexFunc(j.Stages, func(s result.Stage) bool { return s.Gate && s.Status == result.StageFailed })
	switch {
	case j.Verified != nil && *j.Verified:
		j.Reason, j.Message = new(result.ReasonVerified), "The refactoring was performed and behaviour was preserved."
	case failed >= 0:
		j.Reason, j.Message = j.Stages[failed].Reason, j.Stages[failed].Message
	case j.Verified != nil:
		j.Reason, j.Message = new(result.ReasonGateFailed),
			"Every gate passed, but their outputs do not meet the benchmark's rule."
	default:
		explainOpen(j, missing)
	}
}

// explainOpen gives what each inconclusive gate says, and the first reason among them.
func explainOpen(j *result.Judgement, missing []string) {
	var messages []string
	for _, s := range j.Stages {
		if s.Gate && s.Inconclusive {
			j.Reason, messages = cmp.Or(j.Reason, s.Reason), append(messages, s.Message)
		}
	}
	if j.Reason == nil {
		j.Reason = new(result.ReasonNotMeasured)
		text := "No gate failed, but one that the verdict needs did not run or had nothing to check."
		if len(missing) > 0 {
			text = fmt.Sprintf("No gate failed, but the verdict also needs %s, which did not run.",
				strings.Join(missing, " and "))
		}
		messages = slices.Insert(messages, 0, text)
	}
	j.Message = strings.Join(messages, " ")
}

// facts are what an expression can name. A nil truth is unknown.
type facts struct {
	truth   map[string]*bool
	outputs map[string]map[string]any
}

func (f facts) evaluate(text string) (*bool, error) {
	if text == "" {
		return nil, nil
	}
	node, err := parse(text)
	if err != nil {
		return nil, err
	}
	value, err := f.node(node)
	if err != nil {
		return nil, fmt.Errorf("evaluate %q: %w", text, err)
	}
	return value, nil
}

// node does the three-valued logic, and leaves the rest to expr.
func (f facts) node(n ast.Node) (*bool, error) {
	if name, plain := n.(*ast.IdentifierNode); plain {
		return f.truth[name.Value], nil
	}
	if inner, negated := negation(n); negated {
		value, err := f.node(inner)
		return not(value), err
	}
	both, isAnd := connective(n)
	if both == nil {
		return f.leaf(n)
	}
	left, err := f.node(both.Left)
	if err != nil || (left != nil && *left != isAnd) {
		return left, err
	}
	right, err := f.node(both.Right)
	if isAnd {
		return result.Both(left, right), err
	}
	return not(result.Both(not(left), not(right))), err
}

func negation(n ast.Node) (inner ast.Node, negated bool) {
	if n, ok := n.(*ast.UnaryNode); ok && (n.Operator == "!" || n.Operator == "not") {
		return n.Node, true
	}
	return nil, false
}

// connective returns nil unless n is an and, or an or.
func connective(n ast.Node) (both *ast.BinaryNode, isAnd bool) {
	if n, ok := n.(*ast.BinaryNode); ok && slices.Contains([]string{"&&", "and", "||", "or"}, n.Operator) {
		return n, n.Operator == "&&" || n.Operator == "and"
	}
	return nil, false
}

func (f facts) leaf(n ast.Node) (*bool, error) {
	env := map[string]any{}
	gates, unknown := map[*ast.IdentifierNode]string{}, map[ast.Node]bool{}
	// Children are visited first: a name is its truth, until a dot follows it.
	ast.Walk(&n, visitor(func(n *ast.Node) {
		switch n := (*n).(type) {
		case *ast.IdentifierNode:
			truth := f.truth[n.Value]
			gates[n], n.Value = n.Value, fmt.Sprintf("v%d", len(gates))
			unknown[n] = truth == nil
			if truth != nil {
				env[n.Value] = *truth
			}
		case *ast.MemberNode:
			if id, ok := n.Node.(*ast.IdentifierNode); ok {
				outputs, ran := f.outputs[gates[id]]
				env[id.Value], unknown[id] = outputs, !ran
				if name, ok := n.Property.(*ast.StringNode); ok {
					unknown[n] = outputs[name.Value] == nil
				}
			}
		}
	}))
	if slices.Contains(slices.Collect(maps.Values(unknown)), true) {
		return nil, nil
	}
	value, err := expr.Eval(n.String(), env)
	if err != nil {
		return nil, err
	}
	truth, ok := value.(bool)
	if !ok {
		return nil, fmt.Errorf("the value is %v, not true or false", value)
	}
	return &truth, nil
}

func parse(text string) (ast.Node, error) {
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, err
	}
	return tree.Node, nil
}

func names(n ast.Node) (found []string) {
	for _, ref := range references(n) {
		found = append(found, ref.gate)
	}
	return found
}

// reference is a gate's output in an expression or, with no output, the gate itself.
type reference struct{ gate, output string }

func references(n ast.Node) (found []reference) {
	// Children are visited first, so a dot comes right after its gate.
	ast.Walk(&n, visitor(func(n *ast.Node) {
		switch n := (*n).(type) {
		case *ast.IdentifierNode:
			found = append(found, reference{gate: n.Value})
		case *ast.MemberNode:
			_, onGate := n.Node.(*ast.IdentifierNode)
			if name, named := n.Property.(*ast.StringNode); onGate && named {
				found[len(found)-1].output = name.Value
			}
		}
	}))
	return found
}

type visitor func(*ast.Node)

func (v visitor) Visit(n *ast.Node) { v(n) }

func not(a *bool) *bool {
	if a == nil {
		return nil
	}
	return new(!*a)
}
