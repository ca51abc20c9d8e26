// Package result defines the trial record: what the API returns, the database
// holds and result.json keeps. In it, what was not measured is null.
package result

import (
	"slices"
	"strings"
	"time"
)

// FormatVersion is the version of the record and of the objects beside it.
const FormatVersion = 1

// Status is where a trial is in its life.
type Status string

// The values of [Status]. The last four are final.
const (
	Queued     Status = "queued"
	Running    Status = "running"
	Evaluating Status = "evaluating"
	Judged     Status = "judged"
	Error      Status = "error"
	Skipped    Status = "skipped"
	Stopped    Status = "stopped"
)

// Final reports whether the trial is over.
func (s Status) Final() bool { return s != Queued && s != Running && s != Evaluating }

// Trial is one task, once, within a run.
type Trial struct {
	FormatVersion int               `json:"formatVersion"`
	ID            string            `json:"id"`
	RunID         string            `json:"runId"`
	TaskKey       string            `json:"taskKey"`
	Repeat        int               `json:"repeat" doc:"From 1."`
	PairKey       string            `json:"pairKey" doc:"The task without its prompt mode."`
	ClusterKey    string            `json:"clusterKey" doc:"The task's repository state."`
	Facets        map[string]string `json:"facets"`
	Benchmark     string            `json:"benchmark"`
	Agent         string            `json:"agent"`
	Provider      *string           `json:"provider"`
	Model         *string           `json:"model"`
	SetupID       string            `json:"setup"`

	Status Status `json:"status" enum:"queued,running,evaluating,judged,error,skipped,stopped"`
	Judgement
	TimedOut      bool `json:"timedOut" doc:"The agent reached its time limit. Its work is still judged."`
	OverBudget    bool `json:"overBudget" doc:"A budget ended the agent. Its work is still judged."`
	AgentExitCode *int `json:"agentExitCode" doc:"128 plus the signal's number if a signal ended it."`
	Usage

	Setup
	EvalAttempts *int `json:"evalAttempts"`
	Retrieval
	CodeBLEU *float64 `json:"codebleu"`

	IgnoredFiles []string `json:"ignoredFiles,omitempty" nullable:"false" doc:"New files and folders that the repository's ignore rules kept out of the patch, at most 50."`
	Applied      *Applied `json:"applied,omitempty" doc:"How a prediction was applied."`
	Slip         *Slip    `json:"slip,omitempty" doc:"The mistake that an audit added to the reference solution."`

	AgentSeconds        *float64   `json:"agentSeconds"`
	ProviderWaitSeconds *float64   `json:"providerWaitSeconds" doc:"Waiting for the provider, and its failed tries, off the agent's clock."`
	SelfCheckSeconds    *float64   `json:"selfCheckSeconds" doc:"Running eval.sh, off the agent's clock."`
	EvaluateSeconds     *float64   `json:"evaluateSeconds" doc:"The stages alone."`
	BaselineSeconds     *float64   `json:"baselineSeconds" doc:"Provisioning and baselines, which later trials reuse."`
	OverheadSeconds     *float64   `json:"overheadSeconds" doc:"From admission to result, less the other times."`
	StartedAt           *time.Time `json:"startedAt"`
	FinishedAt          *time.Time `json:"finishedAt"`
	TraceID             string     `json:"traceId"`
	Provenance          Provenance `json:"provenance"`

	Try            int          `json:"try" doc:"From 1. An agent whose worker was lost gets another try."`
	ArtifactPrefix string       `json:"artifactPrefix" doc:"Where the artifacts are in the bucket."`
	Artifacts      []Artifact   `json:"artifacts" nullable:"false"`
	EarlierTries   []EarlierTry `json:"earlierTries,omitempty" nullable:"false" doc:"The tries that did not count, oldest first."`
}

// Applied says how a patch that was made elsewhere met the repository.
type Applied struct {
	How   string   `json:"how" enum:"exact,repaired,offset,fuzz" doc:"The most that it needed: nothing, a repair of its text, a hunk at another line, or one with stale or missing context."`
	Notes []string `json:"notes" nullable:"false" doc:"What was repaired, and where each inexact hunk went, at most 50."`
}

// The values of [Applied.How], in rising order.
const (
	AppliedExact    = "exact"
	AppliedRepaired = "repaired"
	AppliedOffset   = "offset"
	AppliedFuzz     = "fuzz"
)

// Slip is a mistake that was added to a reference solution on purpose.
type Slip struct {
	Kind string `json:"kind" doc:"Such as stale_caller or dropped_branch."`
	Site string `json:"site" doc:"What the reference did to the code that it is in: moved, new, edited or untouched."`
	Path string `json:"path"`
	Line int    `json:"line" doc:"In the file as the reference solution leaves it."`
}

// EarlierTry is a try that ended without a verdict, and what it left.
type EarlierTry struct {
	Try            int        `json:"try"`
	Reason         string     `json:"reason"`
	Message        string     `json:"message"`
	ArtifactPrefix string     `json:"artifactPrefix"`
	Artifacts      []Artifact `json:"artifacts" nullable:"false"`
}

// Judgement is the verdicts and what they rest on.
type Judgement struct {
	Passed    *bool    `json:"passed" doc:"The benchmark's own published rule; where it has none, the same as verified."`
	Performed *bool    `json:"performed" doc:"The requested transformation is present, on the requested target."`
	Preserved *bool    `json:"preserved" doc:"It builds, what passed at baseline still passes, and every range in changes is accounted for."`
	Verified  *bool    `json:"verified" doc:"False if performed or preserved is false, else null if either is null, else true."`
	Evidence  Evidence `json:"evidence" enum:"none,build,selected_tests,full_suite" doc:"How far the check of behaviour went."`
	Reason    *string  `json:"reason" doc:"A stable code for the outcome."`
	Message   string   `json:"message" doc:"The reason, as a sentence."`
	Stages    []Stage  `json:"stages" nullable:"false"`

	Changes        []Change `json:"changes" nullable:"true" doc:"How the changed lines were accounted for, in at most 300 ranges. Null if no stage does that, so that the suite alone decides."`
	ChangesLeftOut int      `json:"changesLeftOut,omitempty" doc:"How many more ranges there are. The artifact eval/changes.json then has all."`

	AlwaysOpen []string `json:"alwaysOpen,omitzero" nullable:"false" doc:"The verdicts that no patch can make true on this task, as when it has no test that passes. Rates leave the task out."`
}

// Evidence says how far the check of behaviour went.
type Evidence string

// The values of [Evidence], weakest first.
const (
	EvidenceNone          Evidence = "none"
	EvidenceBuild         Evidence = "build"
	EvidenceSelectedTests Evidence = "selected_tests"
	EvidenceFullSuite     Evidence = "full_suite"
)

// Stronger reports whether e goes further than other.
func (e Evidence) Stronger(other Evidence) bool {
	order := []Evidence{EvidenceNone, EvidenceBuild, EvidenceSelectedTests, EvidenceFullSuite}
	return slices.Index(order, e) > slices.Index(order, other)
}

// StageStatus is where a stage is in its life.
type StageStatus string

// The values of [StageStatus].
const (
	StagePending StageStatus = "pending"
	StageRunning StageStatus = "running"
	StagePassed  StageStatus = "passed"
	StageFailed  StageStatus = "failed"
	StageError   StageStatus = "error"
)

// Stage is one metric applied to one trial.
type Stage struct {
	ID           string         `json:"id" doc:"The metric's id."`
	Gate         bool           `json:"gate" doc:"False for a capture, which no verdict rests on."`
	Status       StageStatus    `json:"status" enum:"pending,running,passed,failed,error"`
	Inconclusive bool           `json:"inconclusive" doc:"It found no fault, but cannot vouch for the patch. A verdict that needs it is null."`
	Reason       *string        `json:"reason"`
	Message      string         `json:"message"`
	Outputs      map[string]any `json:"outputs" nullable:"true"`
	Seconds      *float64       `json:"seconds"`
}

// OutputAltered is the output by which a suite says that it did not run the project's own command as it is.
const OutputAltered = "commandAltered"

// Setup says whether the run's setup really happened.
type Setup struct {
	SetupCompliance *string `json:"setupCompliance" doc:"conformant, setup_not_exercised, unexpected_capability_use or setup_unavailable."`
	SetupExercised  *bool   `json:"setupExercised"`
}

// The values of SetupCompliance.
const (
	Conformant              = "conformant"
	SetupNotExercised       = "setup_not_exercised"
	UnexpectedCapabilityUse = "unexpected_capability_use"
	SetupUnavailable        = "setup_unavailable"
)

// Usage is what the gateway counted.
type Usage struct {
	ModelCalls       *int64   `json:"modelCalls"`
	UncountedCalls   *int     `json:"uncountedCalls" doc:"Answers that were cut or abandoned before their counts came. The totals lack them."`
	TokensInput      *int64   `json:"tokensInput" doc:"Cached tokens included."`
	TokensOutput     *int64   `json:"tokensOutput" doc:"Reasoning tokens included."`
	TokensCacheRead  *int64   `json:"tokensCacheRead"`
	TokensCacheWrite *int64   `json:"tokensCacheWrite"`
	TokensReasoning  *int64   `json:"tokensReasoning"`
	CostUSD          *float64 `json:"costUsd"`
	ContextTokens    *int64   `json:"contextTokens" doc:"The largest input of one call."`
	CompactionCount  *int64   `json:"compactionCount"`
}

// Provenance is what a trial ran on and with.
type Provenance struct {
	AssayVersion   string            `json:"assayVersion"`
	DataPin        string            `json:"dataPin" doc:"The source that the benchmark names."`
	DataTree       *string           `json:"dataTree" doc:"The git tree id of the files that the agent got."`
	DataMatchesPin *bool             `json:"dataMatchesPin" doc:"Null where nothing could be compared."`
	TaskFileSHA256 *string           `json:"taskFileSha256" doc:"Of the published file that the task was read from, if there is one."`
	Solution       string            `json:"solution,omitempty" doc:"Whether the reference solution was cut out of its commit, or why not."`
	PromptSHA256   *string           `json:"promptSha256"`
	Plugins        map[string]string `json:"plugins" doc:"Version and digest, by kind/id."`
	Toolchain      map[string]string `json:"toolchain" doc:"Pins and digest, by tool."`
	ServedModels   []string          `json:"servedModels" doc:"The models that the provider said it used."`
	Translated     *bool             `json:"translated" doc:"The gateway put the agent's calls into another wire format."`
	Secrets        []string          `json:"secrets" doc:"The names of the secrets that the agent was given."`
	Hosts          []string          `json:"hosts" doc:"The hosts that it could reach."`
	Isolation      *string           `json:"isolation" doc:"bubblewrap or none."`
	Bubblewrap     string            `json:"bubblewrap,omitempty" doc:"Its version, and whether it was the system's or Assay's own."`
	Concurrency    int               `json:"concurrency" doc:"How many trials could run at once."`
	Overrides      []string          `json:"overrides,omitempty" nullable:"false" doc:"What was not as in the benchmark's manifest, each with a digest."`
	Conditions
}

// Artifact is one stored file.
type Artifact struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// The artifacts that the platform itself writes.
const (
	PromptFile     = "prompt.md"
	TerminalFile   = "terminal.log"
	TimingFile     = "terminal.timing"
	EventsFile     = "events.jsonl"
	TrajectoryFile = "trajectory.json"
	ResponseFile   = "response.md"
	LSPFile        = "lsp.log"
	PatchFile      = "diff.patch"
	// PartialPatchFile holds what fitted, when the change was too large for PatchFile.
	PartialPatchFile = "diff.partial.patch"
	// SubmittedPatchFile is a prediction as it came. PatchFile is the change that it made.
	SubmittedPatchFile = "submitted.patch"
	// SlipFile is a slip alone, as a patch to what the reference solution leaves.
	SlipFile   = "slip.patch"
	ResultFile = "result.json"
	// PartialPrefix goes before the names of what is left of a try whose worker was lost.
	PartialPrefix = "partial/"
)

// Artifact finds a stored file by name.
func (t *Trial) Artifact(name string) (Artifact, bool) {
	i := slices.IndexFunc(t.Artifacts, func(a Artifact) bool { return a.Name == name })
	if i < 0 {
		return Artifact{}, false
	}
	return t.Artifacts[i], true
}

// AddArtifacts records stored files, replacing those of the same name.
func (t *Trial) AddArtifacts(stored ...Artifact) {
	t.Artifacts = append(slices.Clone(stored), t.Artifacts...)
	slices.SortStableFunc(t.Artifacts, func(a, b Artifact) int { return strings.Compare(a.Name, b.Name) })
	t.Artifacts = slices.CompactFunc(t.Artifacts, func(a, b Artifact) bool { return a.Name == b.Name })
	if t.Artifacts == nil {
		t.Artifacts = []Artifact{}
	}
}

// Seconds rounds a duration to the millisecond, for a record.
func Seconds(d time.Duration) *float64 { return new(float64(d.Milliseconds()) / 1000) }

// OrZero reads a value that may be null, where zero serves as well.
func OrZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
