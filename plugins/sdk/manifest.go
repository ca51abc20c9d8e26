package sdk

// Manifest is plugin.yaml. The folder gives the plugin's kind and id, and the
// manifest has the one section that belongs to that kind.
type Manifest struct {
	// APIVersion must be [Version].
	APIVersion int `json:"apiVersion"`
	// Version is the plugin's own version, recorded with each trial.
	Version     string `json:"version"`
	Description string `json:"description"`
	// Module is the path of the plugin's program, inside its folder.
	Module string `json:"module,omitempty"`
	// Tools are the programs that the plugin itself needs.
	Tools []Tool `json:"tools,omitempty"`

	Benchmark *Benchmark `json:"benchmark,omitempty"`
	Agent     *Agent     `json:"agent,omitempty"`
	Metric    *Metric    `json:"metric,omitempty"`
	LSP       *LSP       `json:"lsp,omitempty"`
}

// Tool is a set of pinned packages that Assay installs into one prefix.
type Tool struct {
	Name string `json:"name"`
	// Conda lists conda-forge packages as name=version.
	Conda []string `json:"conda,omitempty"`
	// PyPI lists packages as name==version. Conda must supply python and pip.
	PyPI []string `json:"pypi,omitempty"`
	// NPM lists packages as name@version. Conda must supply nodejs.
	NPM []string `json:"npm,omitempty"`
	// Maven lists artifacts as group:artifact:version. They go into the prefix's
	// lib, with all that they need to run.
	Maven []string `json:"maven,omitempty"`
	// Compile names a Java file in the plugin's folder, or a folder of them. It is compiled once against the
	// Maven artifacts, into a folder under the prefix's classes that is named by the hash of the text.
	Compile string `json:"compile,omitempty"`
	// Release is the oldest Java on which those classes must run. The default is the compiler's own.
	Release int `json:"release,omitempty"`
	// With, in the tools of a metric that follows suites, names the only one with which it needs this tool.
	With string `json:"with,omitempty"`
	// Path, in place of packages, is the absolute path of a local prefix, or of
	// one program, which then is the prefix's bin/<name>. It is copied, and the
	// hash of its files is recorded. ${NAME} in it is a variable of the server's.
	// Beside packages it must start with one, and replaces them if that is set.
	Path string `json:"path,omitempty"`
	// Env is set wherever the tool is on PATH. ${PREFIX} in a value is its prefix.
	Env map[string]string `json:"env,omitempty"`
}

// Need says whether an agent takes a model.
type Need string

// The values of [Need]. The default is NeedNone.
const (
	NeedNone     Need = "none"
	NeedOptional Need = "optional"
	NeedRequired Need = "required"
)

// Agent describes a program that works on a task.
type Agent struct {
	// Command and Env start the agent, unless a module does. In both,
	// ${ASSAY_NAME} stands for one of the variables below.
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Model   Need              `json:"model,omitempty"`
	// TakesCommand makes the run's command required, and allowed.
	TakesCommand bool `json:"takesCommand,omitempty"`
	// SeesSolution mounts the reference solution. Only shipped agents may ask.
	SeesSolution bool `json:"seesSolution,omitempty"`
	// NoEnvironment says that it never runs the project, and can do without
	// the benchmark's environment.
	NoEnvironment bool `json:"noEnvironment,omitempty"`
	// Setups lists the setups that the agent can run. The default is s1.
	Setups []string `json:"setups,omitempty"`
	// Wires lists the formats that it speaks, best first. The default is chat.
	Wires []Wire `json:"wires,omitempty"`
	// NeedsTools says that it cannot work with a model that calls no tools.
	NeedsTools bool `json:"needsTools,omitempty"`
	// Requests say what it sends beside its messages. The first that fits the wire and the model holds.
	Requests []RequestShape `json:"requests,omitempty"`
	// Signals tell its capabilities apart in its traffic with the model.
	Signals Signals `json:"signals,omitzero"`
	// Ignore has patterns for files of its own that stay out of the patch.
	Ignore []string `json:"ignore,omitempty"`
	// Secrets names variables of the server's that it gets too.
	Secrets []string `json:"secrets,omitempty"`
	// Hosts lists what it may reach through a proxy, as host or host:port.
	Hosts []string `json:"hosts,omitempty"`
	// Untried marks an adapter that was written from documentation, and has not run.
	Untried bool `json:"untried,omitempty"`
}

// Wire is a format for talking to a model.
type Wire string

// The values of [Wire].
const (
	WireChat      Wire = "chat"      // OpenAI Chat Completions
	WireResponses Wire = "responses" // OpenAI Responses
	WireMessages  Wire = "messages"  // Anthropic Messages
)

// The setups: what an agent gets besides the task.
const (
	// SetupPlain is nothing more: no sub-agents and no language server.
	SetupPlain     = "s1"
	SetupLSP       = "s1_lsp"
	SetupSelfCheck = "s1_eval"
	SetupRAGNaive  = "s2_rag_naive"
	SetupRAGAST    = "s2_rag_ast"
	SetupSubagents = "s3"
)

// Signals let Assay read an agent's events from the gateway's traffic, the
// same way for every agent. Patterns are regular expressions.
type Signals struct {
	// SubagentTools are the tools that start a sub-agent, and LSPTools those
	// that ask a language server. One in a namespace is namespace.name.
	SubagentTools []string `json:"subagentTools,omitempty"`
	LSPTools      []string `json:"lspTools,omitempty"`
	// SubagentHeaders maps a header to a pattern that marks a sub-agent's request.
	SubagentHeaders map[string]string `json:"subagentHeaders,omitempty"`
	// Compaction matches the instructions or the last user message of a request
	// for a summary of the context. Without it, compactions are not counted.
	Compaction string `json:"compaction,omitempty"`
	// Aside matches the same of a request that is not about the task, such as
	// one for a title. Its tokens count, but it is not a step.
	Aside string `json:"aside,omitempty"`
}

// The variables that describe a trial to its agent. All but VarPrompt and
// VarCommand are in the agent's environment too.
const (
	VarPrompt       = "ASSAY_PROMPT"
	VarPromptFile   = "ASSAY_PROMPT_FILE"
	VarWorkspace    = "ASSAY_WORKSPACE"
	VarTaskKey      = "ASSAY_TASK_KEY"
	VarPluginDir    = "ASSAY_PLUGIN_DIR"
	VarCommand      = "ASSAY_COMMAND"
	VarSolutionFile = "ASSAY_SOLUTION_FILE"
	VarModel        = "ASSAY_MODEL"
	VarSetup        = "ASSAY_SETUP"
	// VarWire is the one of the agent's formats to use with this provider.
	VarWire = "ASSAY_WIRE"
	// VarContextTokens is the model's context window.
	VarContextTokens = "ASSAY_CONTEXT_TOKENS"
	// VarLSPCommand is, under s1_lsp, a program that starts the language server
	// and takes no arguments. VarLSPLanguages is its LSP.Languages, as JSON.
	VarLSPCommand   = "ASSAY_LSP_COMMAND"
	VarLSPLanguages = "ASSAY_LSP_LANGUAGES"
	// VarGatewayOrigin is VarGatewayURL without its /v1.
	VarGatewayOrigin = "ASSAY_GATEWAY_ORIGIN"
	// VarGatewayURL is the base URL for every wire format, ending in /v1.
	VarGatewayURL = "ASSAY_GATEWAY_URL"
	// VarGatewayKey opens this trial's gateway and nothing else.
	VarGatewayKey = "ASSAY_GATEWAY_KEY"
	// VarMCPURL is, under the retrieval setups, an MCP server over streamable HTTP.
	VarMCPURL = "ASSAY_MCP_URL"
	// VarToolPrefix plus a tool's name in upper case holds that tool's prefix.
	VarToolPrefix = "ASSAY_TOOL_"
)

// Metric describes one check of a patch.
type Metric struct {
	// RunsCode gives the module a writable copy of the patched tree, which no
	// other stage sees, and the benchmark's environment. Otherwise the tree is
	// read-only.
	RunsCode bool `json:"runsCode,omitempty"`
	// Suite makes the module answer OpTest instead of OpEvaluate, and leaves
	// the baseline, the comparison and the reruns to Assay. It implies RunsCode.
	Suite bool `json:"suite,omitempty"`
	// Plans makes a suite's module answer OpPlan before OpTest.
	Plans bool `json:"plans,omitempty"`
	// Probes lists the checks of itself that a suite's module can run.
	Probes []Probe `json:"probes,omitempty"`
	// ReadsEvents gives the module the agent's events. It can only be a capture,
	// since a verdict rests on the patch alone.
	ReadsEvents bool `json:"readsEvents,omitempty"`
	// ReadsReference gives the module [Request.Reference].
	ReadsReference bool `json:"readsReference,omitempty"`
	// Accounts says that the module answers with [Verdict.Changes]. An empty patch then passes
	// without it, and a patch that ends it has all its lines unaccounted.
	Accounts bool `json:"accounts,omitempty"`
	// Follows names suite metrics. Where a benchmark's Preserved rests on one of them, this metric
	// runs after it and must pass too. Only shipped metrics may ask.
	Follows Names `json:"follows,omitempty"`
	// Options maps the name of each option to its description.
	Options map[string]string `json:"options,omitempty"`
	// OptionTypes maps an option to its JSON type: string, integer, number, boolean,
	// array or object. An override of another type is then refused when it is saved.
	OptionTypes map[string]string `json:"optionTypes,omitempty"`
	// Outputs names all that the module may put into its outputs, so that a
	// misspelt one in an expression is refused before a run starts.
	Outputs []string `json:"outputs,omitempty"`
	// TaskOptions names a suite's options that only bear on a patch. The baseline
	// runs without them, so tasks that differ in nothing else share it.
	TaskOptions []string `json:"taskOptions,omitempty"`
}

// Names is a list, which a manifest may also write as one name.
type Names []string

// UnmarshalText takes one name.
func (n *Names) UnmarshalText(text []byte) error {
	*n = Names{string(text)}
	return nil
}

// LSP describes a language server that speaks on stdin and stdout.
type LSP struct {
	// Command and Env may use the plugin's folder and its tools' variables. Its
	// tools lead PATH.
	Command []string          `json:"command"`
	Env     map[string]string `json:"env,omitempty"`
	// Ignore has patterns for files of its own that stay out of the patch.
	Ignore []string `json:"ignore,omitempty"`
	// Languages maps a file extension, such as ".py", to a language id.
	Languages map[string]string `json:"languages"`
}
