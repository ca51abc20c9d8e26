package plugins

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

var (
	idPattern = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	// No channel, URL, option or range can pass for a pinned package.
	condaPin = regexp.MustCompile(`^[a-z0-9_][a-z0-9._-]*==?[0-9][A-Za-z0-9._+!]*(=[A-Za-z0-9_*]+)?$`)
	pypiPin  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*(\[[A-Za-z0-9,._-]+\])?==[0-9][A-Za-z0-9._+!]*$`)
	mavenPin = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*:[A-Za-z0-9][A-Za-z0-9._-]*:[0-9][A-Za-z0-9._+-]*$`)
	npmPin   = regexp.MustCompile(`^(@[a-z0-9._-]+/)?[a-z0-9][a-z0-9._-]*@[0-9][A-Za-z0-9._+-]*$`)

	// VariablePattern finds ${ASSAY_NAME} in an agent's command and environment.
	VariablePattern = regexp.MustCompile(`\$\{(ASSAY_[A-Z0-9_]+)\}`)
)

// ToolVariable names the variable that holds a tool's prefix.
func ToolVariable(tool string) string {
	return sdk.VarToolPrefix + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(tool))
}

// check finds what is wrong with a manifest on its own.
func (p *Plugin) check() error {
	if p.Version == "" {
		return errors.New("version is missing")
	}
	var sections []sdk.Kind
	for i, present := range []bool{p.Benchmark != nil, p.Agent != nil, p.Metric != nil, p.LSP != nil} {
		if present {
			sections = append(sections, sdk.Kinds()[i])
		}
	}
	if len(sections) != 1 {
		return errors.New("exactly one of the sections benchmark, agent, metric and lsp is needed")
	}
	if p.Kind != "" && p.Kind != sections[0] {
		return fmt.Errorf("it describes a %s, so its folder belongs under %s/", nouns[sections[0]], sections[0])
	}
	p.Kind = sections[0]
	if err := checkTools(p.Tools); err != nil {
		return err
	}
	for _, t := range p.Tools {
		if t.With != "" && (p.Metric == nil || !slices.Contains(p.Metric.Follows, t.With)) {
			return fmt.Errorf("tool %s: with must name a suite in metric.follows", t.Name)
		}
	}

	switch p.Kind {
	case sdk.KindBenchmark:
		return p.checkBenchmark()
	case sdk.KindAgent:
		return p.checkAgent()
	case sdk.KindMetric:
		if !p.HasModule() {
			return errors.New("a metric needs a module")
		}
		if p.Metric.Plans && !p.Metric.Suite {
			return errors.New("metric.plans needs metric.suite")
		}
		// A drop-in must not change how a shipped benchmark is judged.
		if len(p.Metric.Follows) > 0 && !p.Shipped {
			return errors.New("only a shipped metric may have metric.follows; list this one in a benchmark's stages")
		}
		if p.Metric.Accounts && p.Metric.Suite {
			return errors.New("metric.accounts cannot go with metric.suite")
		}
		for _, probe := range p.Metric.Probes {
			if !p.Metric.Suite || (probe != sdk.ProbeSource && probe != sdk.ProbeRunner) {
				return fmt.Errorf("metric.probes has %q; valid, with metric.suite: %s, %s", probe, sdk.ProbeSource,
					sdk.ProbeRunner)
			}
		}
		return checkDeclarations(p.Metric)
	case sdk.KindLSP:
		if len(p.LSP.Command) == 0 || len(p.LSP.Languages) == 0 {
			return errors.New("lsp.command and lsp.languages are needed")
		}
		return p.checkVariables(p.LSP.Command, p.LSP.Env, sdk.VarPluginDir)
	}
	return nil
}

func checkTools(tools []sdk.Tool) error {
	for _, t := range tools {
		if !idPattern().MatchString(t.Name) {
			return fmt.Errorf("a tool's name may hold only letters, digits, '-', '_' and '.', not %q", t.Name)
		}
		for _, rule := range []struct {
			specs []string
			pin   *regexp.Regexp
			form  string
			needs []string
		}{
			{t.Conda, condaPin, "name=version", nil},
			{t.PyPI, pypiPin, "name==version", []string{"python", "pip"}},
			{t.NPM, npmPin, "name@version", []string{"nodejs"}},
			{t.Maven, mavenPin, "group:artifact:version", nil},
		} {
			for _, spec := range rule.specs {
				if !rule.pin.MatchString(spec) {
					return fmt.Errorf("tool %s: %q is not pinned as %s", t.Name, spec, rule.form)
				}
				for _, need := range rule.needs {
					if !slices.ContainsFunc(t.Conda, func(s string) bool { return strings.HasPrefix(s, need+"=") }) {
						return fmt.Errorf("tool %s: %s needs %s in the conda list", t.Name, spec, need)
					}
				}
			}
		}
		if t.Compile != "" && (len(t.Maven) == 0 || !fs.ValidPath(t.Compile)) {
			return fmt.Errorf("tool %s: compile needs Maven artifacts, and a path in the plugin's folder", t.Name)
		}
		// Beside packages, a path is a setting that replaces them.
		if packaged := len(t.Conda)+len(t.Maven) > 0; packaged == (t.Path != "") && !strings.HasPrefix(t.Path, "${") {
			return fmt.Errorf("tool %s needs either packages or a path", t.Name)
		}
		if t.Path != "" && !strings.ContainsAny(t.Path[:1], "/~$") {
			return fmt.Errorf("tool %s: path must be absolute; a file in the plugin's own folder is under ${%s}",
				t.Name, sdk.VarPluginDir)
		}
	}
	return nil
}

func (p *Plugin) checkVariables(command []string, env map[string]string, known ...string) error {
	for _, t := range p.Tools {
		known = append(known, ToolVariable(t.Name))
	}
	for _, text := range slices.AppendSeq(slices.Clone(command), maps.Values(env)) {
		for _, m := range VariablePattern.FindAllStringSubmatch(text, -1) {
			if !slices.Contains(known, m[1]) {
				return fmt.Errorf("unknown variable %s; valid: %s", m[0], strings.Join(known, ", "))
			}
		}
	}
	return nil
}
