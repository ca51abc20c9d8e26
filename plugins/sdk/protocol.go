package sdk

// Op is what a module is asked to do.
type Op string

// The operations, and the field of [Response] that answers each.
const (
	OpTasks    Op = "tasks"    // benchmarks: TaskSet
	OpLaunch   Op = "launch"   // agents: Launch
	OpEvaluate Op = "evaluate" // metrics: Verdict
	OpPlan     Op = "plan"     // suite metrics that plan: Plan
	OpTest     Op = "test"     // suite metrics: Suite
)

// Request is what a module reads. It must ignore fields that it does not know.
type Request struct {
	Protocol  int    `json:"protocol"`
	Op        Op     `json:"op"`
	PluginDir string `json:"pluginDir"`
	// Tools maps each tool's name to its prefix. Their bin folders lead PATH.
	Tools map[string]string `json:"tools"`

	// LimitSeconds is how long the module may run before it is ended.
	LimitSeconds int `json:"limitSeconds,omitempty"`

	// DataDir holds the included files of the benchmark's data, for OpTasks.
	DataDir string `json:"dataDir,omitempty"`

	// Variables are the agent's variables, for OpLaunch.
	Variables map[string]string `json:"variables,omitempty"`

	// TaskKey is empty when a suite runs for its baseline, which tasks share.
	TaskKey string  `json:"taskKey,omitempty"`
	Options Options `json:"options"`
	// Suites has the options, for this task, of each of the benchmark's suites that the metric [Metric.Follows].
	Suites map[string]Options `json:"suites,omitempty"`
	// Refuted tells a metric that [Metric.Accounts] that earlier stages have made preserved false.
	Refuted bool `json:"refuted,omitempty"`
	// Workspace is the patched tree, and the module's working directory.
	Workspace string `json:"workspace,omitempty"`
	// Baseline is the untouched tree, read-only.
	Baseline  string   `json:"baseline,omitempty"`
	PatchFile string   `json:"patchFile,omitempty"`
	Changes   []Change `json:"changes"`
	// EventsFile is events.jsonl, for a metric that asks, if an agent ran.
	EventsFile string `json:"eventsFile,omitempty"`
	// Reference is for a metric that asks, if the task has a reference solution and
	// the patch is not empty. A self-check has none, since the agent reads its log.
	Reference *Reference `json:"reference,omitempty"`
	// OutputDir takes files to keep as the artifacts eval/<stage>/<name>.
	OutputDir string `json:"outputDir,omitempty"`
	// ParsedDir has a file for each [Response.Parsed] of the verdict's earlier calls.
	ParsedDir string `json:"parsedDir,omitempty"`
	// Plan is the module's own answer to OpPlan, less its outputs. At baseline
	// it lists only the units that are not cached yet.
	Plan *Plan `json:"plan,omitempty"`
	// Only narrows OpTest to these test ids. Running more is allowed.
	Only []string `json:"only,omitempty"`
	// BaselineTests, for OpTest with a patch, is how each test ended without it.
	// A flaky one counts as failed.
	BaselineTests map[string]Outcome `json:"baselineTests,omitempty"`
	// Undo, for OpTest, is the module's own [Suite.Distrusted]. It must put these
	// paths back as at baseline before it runs anything.
	Undo []string `json:"undo,omitempty"`
	// BaselineNotLoaded, for OpTest with a patch, is the baseline's [Suite.NotLoaded].
	BaselineNotLoaded []string `json:"baselineNotLoaded,omitempty"`
	// Probe, for OpTest, is one of the metric's own [Metric.Probes].
	Probe Probe `json:"probe,omitempty"`
}

// Reference is what a task's reference solution changes in the baseline.
type Reference struct {
	Changes []Change `json:"changes"`
	// Dir has only the files that it adds or modifies, read-only.
	Dir string `json:"dir"`
}

// Probe is a run of a suite that checks the suite itself.
type Probe string

// The values of [Probe].
const (
	// ProbeSource asks the module to break the workspace's source first. If every
	// test still passes, they run other code, and the baseline fails. A module that
	// finds nothing to break sets [Suite.Unchecked].
	ProbeSource Probe = "source"
	// ProbeRunner asks it to plant tests that must fail, and to report only those.
	// If one failed at baseline, one must fail with the patch too, and none may pass.
	ProbeRunner Probe = "runner"
)

// ChangeStatus says what a patch did to a path. A rename is two changes.
type ChangeStatus string

// The values of [ChangeStatus].
const (
	Added    ChangeStatus = "added"
	Modified ChangeStatus = "modified"
	Deleted  ChangeStatus = "deleted"
)

// Change is one path that differs between the baseline and the workspace.
type Change struct {
	// Path is relative to the root of the tree, with forward slashes.
	Path         string       `json:"path"`
	Status       ChangeStatus `json:"status"`
	Binary       bool         `json:"binary"`
	LinesAdded   int          `json:"linesAdded"`
	LinesRemoved int          `json:"linesRemoved"`
}

// Response is what a module writes.
type Response struct {
	Protocol int `json:"protocol"`
	// Error means that the module could not do its job. It is never the
	// answer to a bad patch: that is a failed Verdict or Suite.
	Error string `json:"error,omitempty"`

	TaskSet *TaskSet `json:"taskSet,omitempty"`
	Launch  *Launch  `json:"launch,omitempty"`
	Verdict *Verdict `json:"verdict,omitempty"`
	Plan    *Plan    `json:"plan,omitempty"`
	Suite   *Suite   `json:"suite,omitempty"`

	// Parsed is how the metrics that are compiled into Assay share what they
	// parsed. It is ignored in the answer of any other module.
	Parsed []byte `json:"parsed,omitempty"`
}

// Launch says how to start an agent. The module that returns it may also have
// written configuration files under $HOME, which the agent shares.
type Launch struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env,omitempty"`
}

// Verdict is a metric's finding.
type Verdict struct {
	Passed bool `json:"passed"`
	// Inconclusive, beside Passed, says that it found no fault but cannot vouch for the patch.
	Inconclusive bool `json:"inconclusive,omitempty"`
	// Reason is a stable snake_case code for a failure, or for being inconclusive.
	Reason string `json:"reason,omitempty"`
	// Message is one sentence for a person.
	Message string         `json:"message"`
	Outputs map[string]any `json:"outputs,omitempty"`
	// Changes is for a metric that [Metric.Accounts]. With a different range the verdict must fail,
	// and with an unaccounted one it must fail or be inconclusive.
	Changes []Range `json:"changes,omitempty"`
	// Counterexample may come with a failure.
	Counterexample *Counterexample `json:"counterexample,omitempty"`
}

// Counterexample is a script that shows a failure. It becomes the artifact eval/counterexample.<Extension>.
type Counterexample struct {
	// Extension is up to 10 lower-case letters and digits.
	Extension string `json:"extension"`
	// Script is left out if it is over [MaxCounterexampleBytes].
	Script string `json:"script"`
}

// MaxCounterexampleBytes is the size of the largest script that is kept.
const MaxCounterexampleBytes = 1 << 20

// Plan is the part of a suite that a patch needs. The module makes it from the
// read-only trees, without running the project's code. For an empty patch it
// should be enough to show that the suite can run.
type Plan struct {
	// Selected is false for the whole suite, and Units is then unused.
	Selected bool `json:"selected"`
	// Units are groups of the baseline's tests, such as files. A test belongs
	// to the unit that its id starts with, before the first "::". Baselines are
	// cached by unit. With no unit, OpTest only checks the build.
	Units []string `json:"units,omitempty"`
	// Together is for tests whose ids do not start with their unit. The baseline is
	// then measured and cached for these units as a whole.
	Together bool `json:"together,omitempty"`
	// Altered says that the run does not show whether the project's own command
	// succeeds. The output green is then null, and the baseline is kept apart.
	// It must not depend on the patch, since a rate that needs green leaves the task out.
	Altered bool           `json:"altered,omitempty"`
	Outputs map[string]any `json:"outputs,omitempty"`
}

// Outcome is how one test ended.
type Outcome string

// The values of [Outcome].
const (
	TestPassed  Outcome = "passed"
	TestFailed  Outcome = "failed"
	TestSkipped Outcome = "skipped"
)

// Suite is one run of a project's tests on one tree.
type Suite struct {
	// Built is false if the code does not compile or the runner cannot start.
	Built bool `json:"built"`
	// Complete is true if the runner reached its end.
	Complete bool `json:"complete"`
	TimedOut bool `json:"timedOut,omitempty"`
	// Selected is true if the options leave some of the project's tests out.
	Selected bool `json:"selected,omitempty"`
	// Tests holds each test that ran to its end, by an id that is the same on
	// both trees.
	Tests map[string]Outcome `json:"tests"`
	// Withdrawn lists what the patch removed from the tests or set to skip, for
	// a module that runs the baseline's form of them all the same. An entry is a
	// test's id, or the start of ids, up to a "::", "[" or "/"; "" stands for all.
	Withdrawn []string `json:"withdrawn,omitempty"`
	// ChangedByTask lists the tests that Tests has as passed, though their baseline form does
	// not pass: they pass as the reference solution wrote them, or it removed them.
	ChangedByTask []string `json:"changedByTask,omitempty"`
	// Objection, if its Reason is set, is a fault that the module found in the
	// patch by reading it. The stage then fails even if every test passes.
	Objection Objection `json:"objection,omitzero"`
	// Unchecked says why these tests cannot vouch for the patch. If nothing
	// fails, the stage is then inconclusive.
	Unchecked string `json:"unchecked,omitempty"`
	// Distrusted lists changed paths that could have forged these results, such as
	// build files. A pass then counts only if a run with [Request.Undo] repeats it.
	// The answer to that run may list more, for a further run without those too.
	Distrusted []string `json:"distrusted,omitempty"`
	// Decisive, in the answer to [Request.Undo], says that no refactoring can need
	// what was put back. A test that now fails has then regressed.
	Decisive bool `json:"decisive,omitempty"`
	// NotLoaded names the test files that could not be loaded, so that none of
	// their tests is in Tests. If one that did not load at baseline reaches the
	// change, the module must also set Unchecked.
	NotLoaded []string `json:"notLoaded,omitempty"`
	// Message says why the suite was not built or not complete. In the answer to
	// [Request.Undo] it may instead name an edit that a refactoring could need.
	Message string         `json:"message,omitempty"`
	Outputs map[string]any `json:"outputs,omitempty"`
}

// Objection has a stable snake_case code, and a sentence for a person.
type Objection struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}
