package sdk

// Benchmark is a set of tasks and the way to judge them.
type Benchmark struct {
	// TaskSet is given here, or by the module's answer to OpTasks.
	TaskSet
	// Data is downloaded once, for the module and for the repositories in it.
	Data *Data `json:"data,omitempty"`
	// OnDemand is for a benchmark with too many repositories to provision at
	// once. Provisioning then gets only those of the tasks that it names, and
	// remembers a local clone as the place to read commits from.
	OnDemand bool `json:"onDemand,omitempty"`
	// Prompt is a Go text/template over a [Task]. The default is the
	// instruction alone.
	Prompt string `json:"prompt,omitempty"`
	// Environment is on the PATH of the agent and of stages that run code.
	Environment []Tool `json:"environment,omitempty"`
	// Ignore adds patterns for new files and folders that stay out of the
	// patch. A pattern without a slash matches a name at any depth.
	Ignore []string `json:"ignore,omitempty"`
	Stages []Stage  `json:"stages"`
	// Without names metrics that would join the stages by themselves; see [Metric.Follows].
	Without []string `json:"without,omitempty"`
	// Performed, Preserved and Passed are expressions over the gates. Without
	// one the verdict is null, except that Passed defaults to "verified".
	Performed string `json:"performed,omitempty"`
	Preserved string `json:"preserved,omitempty"`
	Passed    string `json:"passed,omitempty"`
	// Findings is the path, inside the plugin's folder, of the file that assay audit --save writes.
	Findings string `json:"findings,omitempty"`
}

// Data is a published benchmark's own files.
type Data struct {
	Source Source `json:"source"`
	// Include lists the files and folders that the module reads.
	Include []string `json:"include,omitempty"`
	// Files, in place of Include, has patterns for the names of the files that
	// it reads, at any depth. A source that is one plain file is read as it is.
	Files []string `json:"files,omitempty"`
	// Tree is the git tree id that those should have together. Other files are
	// usable, with a warning, and are recorded as differing from the pin.
	Tree string `json:"tree,omitempty"`
}

// Options are a metric's settings.
type Options map[string]any

// Stage applies one metric.
type Stage struct {
	Metric string `json:"metric"`
	// Capture makes the stage a record only: no verdict may rest on it, and
	// its failure does not fail the trial. Any other stage is a gate.
	Capture bool    `json:"capture,omitempty"`
	Options Options `json:"options,omitempty"`
	// WithAll has options that take the place of those in a run that asks for the stages
	// "all". It is for what a verdict needs, but is too slow to be the default.
	WithAll Options `json:"withAll,omitempty"`
}

// TaskSet is a benchmark's tasks and the repositories that they name.
type TaskSet struct {
	Repositories map[string]Repository `json:"repositories,omitempty"`
	Tasks        []Task                `json:"tasks,omitempty"`
	// Warnings are shown to whoever loads the tasks.
	Warnings []string `json:"warnings,omitempty"`
}

// Repository is source code at a pinned state.
type Repository struct {
	Source Source `json:"source"`
	// Project names what several repositories are states of. The default is the
	// repository's own name.
	Project string `json:"project,omitempty"`
	// Tree is the git tree id that the files should have. Other files are
	// usable, with a warning, and are recorded as differing from the pin.
	Tree string `json:"tree,omitempty"`
	// Environment comes before the benchmark's own.
	Environment []Tool `json:"environment,omitempty"`
	// Setup gets the dependencies, so that agents and stages need no network.
	Setup *Setup `json:"setup,omitempty"`
	// Options override the stages' options, by metric id.
	Options map[string]Options `json:"options,omitempty"`
}

// Setup is a command that runs once, at provisioning, in a sandbox that has
// the network, the environment and a copy of the repository.
//
// What it leaves in the folder [VarDependencies] is then part of the
// environment, read-only and at the same path. That folder's bin leads PATH,
// and its home is copied into each sandbox's HOME. After an interruption the
// command runs again on what it had left.
type Setup struct {
	// Command is run by sh -e. It exits with [ExitTryAgain] if the fault is the
	// network's, and not the repository's. A line of its output that starts with
	// "assay: " is recorded with each trial. If it fails, its last line that starts
	// with "assay error:" is the cause.
	Command string `json:"command"`
	// Env is set wherever the folder is. ${PREFIX} in a value is its path.
	Env map[string]string `json:"env,omitempty"`
	// UserFiles are paths in the user's home folder that the command finds in its
	// own, and UserVariables names variables of the server's that it gets, if
	// they exist. No trial sees either.
	UserFiles     []string `json:"userFiles,omitempty"`
	UserVariables []string `json:"userVariables,omitempty"`
	// TimeoutSeconds is 7200 by default.
	TimeoutSeconds int `json:"timeoutSeconds,omitempty"`
}

// The variables of a [Setup].
const (
	VarDependencies = "ASSAY_DEPENDENCIES"
	// VarDownloads is a folder that the setups of one project share, one at a
	// time. No trial sees it.
	VarDownloads = "ASSAY_DOWNLOADS"
)

// ExitTryAgain is EX_TEMPFAIL.
const ExitTryAgain = 75

// Source says where a repository comes from. Exactly one of Git, PyPI,
// URL, Path and Data is set.
type Source struct {
	// Git is an address that git can fetch Ref from.
	Git string `json:"git,omitempty"`
	// Ref is a full commit id, or a tag. A full id and a ^ is that commit's first parent.
	Ref string `json:"ref,omitempty"`
	// TokenEnv names a variable of the server's with a token for Git's server.
	// Without one, git uses the user's own credentials. No trial sees either.
	TokenEnv string `json:"tokenEnv,omitempty"`
	// Submodules makes the files of a repository's submodules part of it.
	Submodules bool `json:"submodules,omitempty"`
	// PyPI names a source distribution as name==version, pinned by SHA256.
	PyPI   string `json:"pypi,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	// URL is an archive to download, which SHA256 may pin.
	URL string `json:"url,omitempty"`
	// Path is a folder or an archive, absolute or inside the plugin's folder.
	Path string `json:"path,omitempty"`
	// Data is a folder inside the benchmark's data. Only the manifest may name one.
	Data string `json:"data,omitempty"`
}

// Task is a repository plus an instruction.
type Task struct {
	// Key is unique in the benchmark: names joined by slashes.
	Key string `json:"key"`
	// PairKey is the task without its prompt mode. The default is Key.
	PairKey     string            `json:"pairKey,omitempty"`
	Repository  string            `json:"repository"`
	Instruction string            `json:"instruction"`
	Facets      map[string]string `json:"facets,omitempty"`
	// Solution is the path of a reference patch or edit script, inside the plugin's folder, or [SolutionCommit].
	Solution string `json:"solution,omitempty"`
	// Cut narrows a [SolutionCommit] to one refactoring of Java code.
	Cut *Cut `json:"cut,omitempty"`
	// Label is what the agent is told in place of a Key that gives something away.
	Label string `json:"label,omitempty"`
	// Unavailable says why the task cannot run. It then needs nothing but its Key.
	Unavailable string `json:"unavailable,omitempty"`
	// Unsound says why the task's verdicts cannot be trusted, such as a hidden test that contradicts
	// the instruction. The task still runs, and is unsound whatever an audit finds.
	Unsound string `json:"unsound,omitempty"`
	// Untried says why nobody knows whether the task can be set up. Whoever submits a run with it is warned.
	Untried string `json:"untried,omitempty"`
	// Repairs says what had to be mended in the published task.
	Repairs []string `json:"repairs,omitempty"`
	// File is the published file that the task was read from.
	File *TaskFile `json:"file,omitempty"`
	// Options override the stages' and the repository's options, by metric id.
	Options map[string]Options `json:"options,omitempty"`
}

// SolutionCommit is the solution of a task whose repository is a commit's
// parent: all that the commit changes.
const SolutionCommit = "@commit"

// Cut names one refactoring among all that a commit does.
type Cut struct {
	// Type is one of those of the metric refactoring_miner.
	Type string `json:"type"`
	// Source is the method of the parent that is extracted from, moved or inlined.
	Source Method `json:"source"`
	// Made is the extracted or moved method, in the commit.
	Made Method `json:"made,omitzero"`
	// Edited is the file and a line, in the commit, of the method that was extracted from or inlined into.
	// It is needed only if that has another signature or class there.
	Edited Method `json:"edited,omitzero"`
}

// Method names a Java method, as the options of refactoring_miner do.
type Method struct {
	Class  string `json:"class,omitempty"`
	Method string `json:"method,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// TaskFile identifies a file of tasks.
type TaskFile struct {
	SHA256 string `json:"sha256"`
	// MatchesPin is nil if the module knows no hash for the file.
	MatchesPin *bool `json:"matchesPin,omitempty"`
}
