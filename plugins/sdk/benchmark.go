package sdk

// Benchmark is a set of tasks and the way to judge them.
type Benchmark struct {
	// TaskSet is given here, or by the module's answer to OpTasks.
	TaskSet
	// Data is downloaded once, for the module and for the repositories in it.
	Data *Data `json:"data,omitempty"`
	// Prompt is a Go text/template over a [Task]. The default is the
	// instruction alone.
	Prompt string `json:"prompt,omitempty"`
	// Environment is on the PATH of the agent and of stages that run code.
	Environment []Tool `json:"environment,omitempty"`
	// Ignore adds patterns for new files and folders that stay out of the
	// patch. A pattern without a slash matches a name at any depth.
	Ignore []string `json:"ignore,omitempty"`
	Stages []Stage  `json:"stages"`
	// Performed, Preserved and Passed are expressions over the gates. Without
	// one the verdict is null, except that Passed defaults to "verified".
	Performed string `json:"performed,omitempty"`
	Preserved string `json:"preserved,omitempty"`
	Passed    string `json:"passed,omitempty"`
}

// Data is a published benchmark's own files.
type Data struct {
	Source Source `json:"source"`
	// Include lists the files and folders that the module reads.
	Include []string `json:"include"`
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
}

// TaskSet is a benchmark's tasks and the repositories that they name.
type TaskSet struct {
	Repositories map[string]Repository `json:"repositories,omitempty"`
	Tasks        []Task                `json:"tasks,omitempty"`
}

// Repository is source code at a pinned state.
type Repository struct {
	Source Source `json:"source"`
	// Tree is the git tree id that the files should have. Other files are
	// usable, with a warning, and are recorded as differing from the pin.
	Tree string `json:"tree,omitempty"`
	// Environment comes before the benchmark's own.
	Environment []Tool `json:"environment,omitempty"`
	// Options override the stages' options, by metric id.
	Options map[string]Options `json:"options,omitempty"`
}

// Source says where a repository comes from. Exactly one of Git, PyPI,
// Path and Data is set.
type Source struct {
	// Git is an address that git can fetch Ref from.
	Git string `json:"git,omitempty"`
	// Ref is a full commit id, or a tag.
	Ref string `json:"ref,omitempty"`
	// PyPI names a source distribution as name==version, pinned by SHA256.
	PyPI   string `json:"pypi,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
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
	// Solution is the path of a reference patch, inside the plugin's folder.
	Solution string `json:"solution,omitempty"`
	// Options override the stages' and the repository's options, by metric id.
	Options map[string]Options `json:"options,omitempty"`
}
