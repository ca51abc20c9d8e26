package plugins

import (
	"embed"

	"assay/plugins/adapter"
	"assay/plugins/agents/aider"
	"assay/plugins/agents/claude"
	"assay/plugins/agents/codex"
	"assay/plugins/agents/copilot"
	"assay/plugins/agents/junie"
	"assay/plugins/agents/opencode"
	"assay/plugins/benchmarks/refactorbench"
	swerefactor "assay/plugins/benchmarks/swe-refactor"
	"assay/plugins/cut"
	"assay/plugins/evaluation/behaviour"
	checkcommand "assay/plugins/evaluation/check_command"
	"assay/plugins/evaluation/codebleu"
	eventsmetrics "assay/plugins/evaluation/events_metrics"
	fileartifact "assay/plugins/evaluation/file_artifact"
	gitdiff "assay/plugins/evaluation/git_diff"
	javabuild "assay/plugins/evaluation/java_build"
	"assay/plugins/evaluation/pyrefactor"
	pytestsuite "assay/plugins/evaluation/pytest_suite"
	pythontests "assay/plugins/evaluation/python_tests"
	refactoringminer "assay/plugins/evaluation/refactoring_miner"
	testcommand "assay/plugins/evaluation/test_command"
	workspacechanged "assay/plugins/evaluation/workspace_changed"
	"assay/plugins/lang/parsecache"
	"assay/plugins/sdk"
	"assay/plugins/slips"
)

//go:embed benchmarks/*/plugin.yaml benchmarks/*/solutions benchmarks/*/findings.yaml
//go:embed agents/*/plugin.yaml evaluation/*/plugin.yaml lsp/*/plugin.yaml
//go:embed evaluation/refactoring_miner/Detect.java evaluation/behaviour/java/compare/driver
var shipped embed.FS

var modules = map[string]sdk.Module{
	"agents/aider":                 adapter.Module(aider.Launch),
	"agents/claude":                adapter.Module(claude.Launch),
	"agents/codex":                 adapter.Module(codex.Launch),
	"agents/copilot":               adapter.Module(copilot.Launch),
	"agents/junie":                 adapter.Module(junie.Launch),
	"agents/opencode":              adapter.Module(opencode.Launch),
	"benchmarks/refactorbench":     refactorbench.Run,
	"benchmarks/swe-refactor":      swerefactor.Run,
	"evaluation/behaviour":         behaviour.Run,
	"evaluation/java_build":        javabuild.Run,
	"evaluation/refactoring_miner": refactoringminer.Run,
	"evaluation/check_command":     checkcommand.Run,
	"evaluation/test_command":      testcommand.Run,
	"evaluation/codebleu":          codebleu.Run,
	"evaluation/events_metrics":    eventsmetrics.Run,
	"evaluation/file_artifact":     fileartifact.Run,
	"evaluation/git_diff":          gitdiff.Run,
	"evaluation/pyrefactor":        pyrefactor.Run,
	"evaluation/pytest_suite":      pytestsuite.Run,
	"evaluation/python_tests":      pythontests.Run,
	"evaluation/workspace_changed": workspacechanged.Run,
}

// optionChecks has every shipped metric that takes options.
var optionChecks = map[string]func(sdk.Options) error{
	"evaluation/check_command":     checkcommand.CheckOptions,
	"evaluation/codebleu":          codebleu.CheckOptions,
	"evaluation/file_artifact":     fileartifact.CheckOptions,
	"evaluation/java_build":        javabuild.CheckOptions,
	"evaluation/pyrefactor":        pyrefactor.CheckOptions,
	"evaluation/pytest_suite":      pytestsuite.CheckOptions,
	"evaluation/python_tests":      pythontests.CheckOptions,
	"evaluation/refactoring_miner": refactoringminer.CheckOptions,
	"evaluation/test_command":      testcommand.CheckOptions,
}

// Module returns a shipped plugin's module by the plugin's [Plugin.Name], or one that makes slips or cuts.
func Module(name string) (sdk.Module, bool) {
	switch name {
	case slips.Module.Name:
		return slips.Module.Run, true
	case cut.Module.Name:
		return cut.Module.Run, true
	}
	m, ok := modules[name]
	return parsecache.Around(m), ok
}
