package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"assay/plugins/glob"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// MaxPromptBytes keeps a prompt within what Linux allows one argument.
const MaxPromptBytes = 120 << 10

var (
	// A task key becomes part of an object's path.
	taskKeyPattern = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9._+-]{0,199}(/[A-Za-z0-9_][A-Za-z0-9._+-]{0,199}){0,3}$`)
	parentPattern  = regexp.MustCompile(`^[0-9a-f]{40}\^$`)
	webAddress     = regexp.MustCompile(`^https?://`)
	withPassword   = regexp.MustCompile(`^\w+://[^/@]*:[^/@]*@`)
	sha256Pattern  = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Prompt renders what the agent is told about a task.
func Prompt(b *sdk.Benchmark, task sdk.Task) (string, error) {
	text := task.Instruction
	if b.Prompt != "" {
		t, err := template.New("prompt").Option("missingkey=error").Parse(b.Prompt)
		if err != nil {
			return "", err
		}
		var out strings.Builder
		if err := t.Execute(&out, task); err != nil {
			return "", err
		}
		text = out.String()
	}
	if len(text) > MaxPromptBytes || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("the prompt holds a NUL or is over the limit of %d KiB", MaxPromptBytes>>10)
	}
	return text, nil
}

// StageOptions merges a stage's options with the repository's and the task's.
func StageOptions(stage sdk.Stage, repo sdk.Repository, task sdk.Task) sdk.Options {
	merged := sdk.Options{}
	for _, layer := range []sdk.Options{stage.Options, repo.Options[stage.Metric], task.Options[stage.Metric]} {
		maps.Copy(merged, layer)
	}
	return merged
}

func (p *Plugin) checkBenchmark() error {
	b := p.Benchmark
	if (len(b.Tasks) == 0) != p.HasModule() {
		return errors.New("a benchmark needs either benchmark.tasks or a module")
	}
	if len(b.Stages) == 0 {
		return errors.New("benchmark.stages is empty")
	}
	if outside(path.Clean(b.Findings)) {
		return fmt.Errorf("benchmark.findings: %q is not a path inside the plugin's folder", b.Findings)
	}
	for _, pattern := range b.Ignore {
		if !glob.Valid(pattern) {
			return fmt.Errorf("benchmark.ignore: %q is not a valid pattern", pattern)
		}
	}
	return errors.Join(checkTools(b.Environment), checkData(b), p.checkTasks(b.TaskSet))
}

func checkData(b *sdk.Benchmark) error {
	if b.Data == nil {
		return nil
	}
	if err := checkSource(b.Data.Source); err != nil || b.Data.Source.Data != "" {
		return fmt.Errorf("benchmark.data: %w", cmp.Or(err, errors.New("source cannot be data")))
	}
	switch {
	case (len(b.Data.Include) == 0) == (len(b.Data.Files) == 0) || slices.ContainsFunc(b.Data.Include, outside):
		return errors.New(
			"benchmark.data.include needs relative paths inside the data, unless files is given in its place")
	case slices.ContainsFunc(b.Data.Files, func(pattern string) bool {
		return !glob.Valid(pattern) || strings.Contains(pattern, "/")
	}):
		return errors.New("benchmark.data.files needs patterns for file names")
	}
	return nil
}

func outside(name string) bool { return !fs.ValidPath(name) }

func checkSetup(s *sdk.Setup) error {
	switch {
	case s == nil:
		return nil
	case strings.TrimSpace(s.Command) == "" || len(s.Command) > MaxPromptBytes:
		return fmt.Errorf("setup needs a command, of at most %d KiB", MaxPromptBytes>>10)
	case slices.ContainsFunc(s.UserFiles, outside) || slices.Contains(s.UserFiles, "."):
		return errors.New("setup.userFiles needs paths inside the home folder, such as .npmrc")
	case s.TimeoutSeconds < 0:
		return errors.New("setup.timeoutSeconds is negative")
	}
	return nil
}

// CheckTasks finds what is wrong with the tasks that a benchmark's module listed.
func (c *Catalog) CheckTasks(p *Plugin, set sdk.TaskSet) error {
	b := *p.Benchmark
	b.TaskSet = set
	return errors.Join(p.checkTasks(set), c.checkStages(&b))
}

func (p *Plugin) checkTasks(set sdk.TaskSet) error {
	for _, name := range slices.Sorted(maps.Keys(set.Repositories)) {
		if !idPattern().MatchString(name) {
			return fmt.Errorf("a repository's name may hold only letters, digits, '-', '_' and '.', not %q", name)
		}
		repo := set.Repositories[name]
		if repo.Project != "" && !idPattern().MatchString(repo.Project) {
			return fmt.Errorf("repository %s: a project's name may hold only letters, digits, '-', '_' and "+
				"'.', not %q", name, repo.Project)
		}
		err := errors.Join(checkSource(repo.Source), checkTools(repo.Environment), checkSetup(repo.Setup))
		if err != nil {
			return fmt.Errorf("repository %s: %w", name, err)
		}
		if dir := repo.Source.Data; dir != "" &&
			(p.Benchmark.Data == nil || !fs.ValidPath(dir) || p.Benchmark.Repositories[name].Source.Data != dir) {
			return fmt.Errorf(
				"repository %s: source.data must be given in the manifest, as a folder inside benchmark.data", name)
		}
	}
	seen := map[string]bool{}
	for _, t := range set.Tasks {
		if seen[t.Key] {
			return fmt.Errorf("task %s is given twice", t.Key)
		}
		seen[t.Key] = true
		if err := p.checkTask(set, t); err != nil {
			return fmt.Errorf("task %q: %w", t.Key, err)
		}
	}
	return nil
}

func (p *Plugin) checkTask(set sdk.TaskSet, t sdk.Task) error {
	if !taskKeyPattern().MatchString(t.Key) {
		return errors.New("a key is up to four names of letters, digits, '.', '_', '+' and '-', joined by slashes")
	}
	if t.Unavailable != "" {
		return nil
	}
	repo, ok := set.Repositories[t.Repository]
	if !ok {
		return fmt.Errorf("unknown repository %q; valid: %s", t.Repository, keys(set.Repositories))
	}
	if strings.TrimSpace(t.Instruction) == "" {
		return errors.New("instruction is empty")
	}
	// YAML gives any scalar as text, so "unsound: false" would mark the task.
	noReason := []string{"", "true", "false", "yes", "no"}
	if t.Unsound != "" && slices.Contains(noReason, strings.ToLower(strings.TrimSpace(t.Unsound))) {
		return fmt.Errorf("unsound needs the reason, not %q; leave it out for a sound task", t.Unsound)
	}
	if t.Cut != nil && t.Solution != sdk.SolutionCommit {
		return fmt.Errorf("cut needs the solution %s", sdk.SolutionCommit)
	}
	if t.Solution == sdk.SolutionCommit {
		if !parentPattern.MatchString(repo.Source.Ref) {
			return fmt.Errorf("the solution %s needs a repository whose ref is a full commit id and a ^",
				sdk.SolutionCommit)
		}
	} else if t.Solution != "" {
		if _, err := fs.Stat(p.Files, path.Clean(t.Solution)); err != nil {
			return fmt.Errorf("solution %q is not a file in the plugin's folder", t.Solution)
		}
	}
	_, err := Prompt(p.Benchmark, t)
	return err
}

func checkSource(s sdk.Source) error {
	given := slices.DeleteFunc([]string{s.Git, s.PyPI, s.URL, s.Path, s.Data}, func(v string) bool { return v == "" })
	switch {
	case len(given) != 1:
		return errors.New("source needs exactly one of git, pypi, url, path and data")
	case s.Git != "" && s.Ref == "":
		return errors.New("source.git needs a ref: a full commit id or a tag")
	case strings.Contains(s.Ref, "^") && !parentPattern.MatchString(s.Ref):
		return errors.New("in source.ref, a ^ may only follow a full commit id")
	case s.URL != "" && !webAddress.MatchString(s.URL):
		return errors.New("source.url must start with https:// or http://")
	// Each run stores its sources.
	case withPassword.MatchString(s.Git) || withPassword.MatchString(s.URL):
		return errors.New(
			"a source's address may not hold a password; for git, name a variable with it as source.tokenEnv")
	case s.TokenEnv != "" && !webAddress.MatchString(s.Git):
		return errors.New("source.tokenEnv needs a source.git that starts with https:// or http://")
	case s.Submodules && s.Git == "":
		return errors.New("source.submodules needs source.git")
	case s.PyPI != "" && (!pypiPin.MatchString(s.PyPI) || !sha256Pattern.MatchString(s.SHA256)):
		return errors.New("source.pypi needs the form name==version, and a sha256")
	}
	return nil
}

// checkStages compares a benchmark with the metrics that it names.
func (c *Catalog) checkStages(b *sdk.Benchmark) error {
	metrics := map[string]*sdk.Metric{}
	layers := []map[string]sdk.Options{{}}
	for _, stage := range b.Stages {
		metric, err := c.Get(sdk.KindMetric, stage.Metric)
		if err != nil {
			return err
		}
		if metrics[stage.Metric] != nil {
			return fmt.Errorf("stage %s is given twice", stage.Metric)
		}
		if metric.Metric.ReadsEvents && !stage.Capture {
			return fmt.Errorf("stage %s reads the agent's events, so it needs capture: true", stage.Metric)
		}
		metrics[stage.Metric] = metric.Metric
		layers[0][stage.Metric] = stage.Options
		layers = append(layers, map[string]sdk.Options{stage.Metric: stage.WithAll})
	}
	for _, repo := range b.Repositories {
		layers = append(layers, repo.Options)
	}
	for _, task := range b.Tasks {
		layers = append(layers, task.Options)
	}
	for _, layer := range layers {
		for id, options := range layer {
			if metrics[id] == nil {
				return fmt.Errorf("options for %q, which is not a stage; valid: %s", id, keys(metrics))
			}
			for name := range options {
				if _, ok := metrics[id].Options[name]; !ok {
					return fmt.Errorf("%s has no option %q; valid: %s", id, name, keys(metrics[id].Options))
				}
			}
		}
	}
	return nil
}

func keys[V any](m map[string]V) string {
	if len(m) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}
