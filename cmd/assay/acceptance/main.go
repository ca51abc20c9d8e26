// Command acceptance runs one task of each benchmark under every setup that an
// agent supports, through the assay binary, and prints a matrix.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"text/tabwriter"

	"assay/cmd/assay/config"
	"assay/openapi/client"
)

// task is the one that stands for a benchmark.
type task struct {
	benchmark, key string
	// file is one that it changes. edit is a right answer, if its reference solution is missing or unsound.
	file, edit string
}

const frameworkMember = "src/main/java/org/junit/runners/model/FrameworkMember.java"

var tasks = []task{
	{benchmark: "pyrefactor-live", key: "toolz/rename-get-factory", file: "toolz/dicttoolz.py"},
	{
		benchmark: "refactorbench", key: "flask/stream-template-str/descriptive", file: "src/flask/templating.py",
		edit: `sed -i 's/^def stream_template_string(/def stream_template_str(/' src/flask/templating.py && ` +
			`sed -i 's/import stream_template_string as/import stream_template_str as/' src/flask/__init__.py`,
	},
	{
		benchmark: "swe-refactor", key: "junit4/d9861ecdb6e487f6c352437ee823879aca3b81d4_15_40__15_34_42_45",
		file: frameworkMember,
		// Inline self(). The developers' commit also changes behaviour.
		edit: `sed -i '/return self();/,/private T self() {/d' ` + frameworkMember,
	},
}

var (
	binary   = flag.String("assay", "bin/assay", "the `binary`")
	agent    = flag.String("agent", scriptedAgent, "the `agent`; the scripted model can only drive the default")
	provider = flag.String("provider",
		"", "a `provider`, or scripted (default: the first whose key is set, else scripted)")
	model      = flag.String("model", "", "the provider's `model` (default on openrouter: "+defaultModel+")")
	benchmarks = flag.String("benchmarks", "", "only these, with commas between")
	setups     = flag.String("setups", "", "only these, with commas between")
)

const defaultModel = "qwen/qwen3.6-flash"

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("acceptance: ", err)
	}
}

func run() error {
	if err := chooseModel(); err != nil {
		return err
	}
	supported, err := agentSetups()
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%s on the LIVE provider %s, with the model %s.", *agent, *provider, *model)
	if *provider == "scripted" {
		title = *agent +
			" on the SCRIPTED model, which replays a right answer. This checks Assay, and says nothing about a model."
	}
	log.Print(title)
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "BENCHMARK\tSETUP\tVERDICT\tCOMPLIANCE\tAGENT\tEVALUATION\tDECIDING CHECK")
	rows, faults := 0, 0
	for _, t := range tasks {
		for _, setup := range supported {
			if !chosen(*benchmarks, t.benchmark) || !chosen(*setups, setup) {
				continue
			}
			trial, err := attempt(t, setup)
			rows++
			if err != nil {
				fmt.Fprintf(out, "%s\t%s\tnot run\t-\t-\t-\t%.200s\n", t.benchmark, setup, oneLine(err.Error()))
			} else {
				fmt.Fprintf(out, "%s\t%s\t%s\n", t.benchmark, setup, describe(trial))
			}
			// A live model may fail its task. The scripted one may not.
			right := is(trial.Verified) && text(trial.SetupCompliance) == "conformant"
			if trial.Status != client.TrialStatusJudged || (*provider == "scripted" && !right) {
				faults++
			}
		}
	}
	fmt.Printf("%s\n\n", title)
	if err := out.Flush(); err != nil || rows == 0 {
		return cmp.Or(err, errors.New("-benchmarks and -setups leave nothing to run"))
	} else if faults > 0 {
		return fmt.Errorf("%d of %d rows are not as they should be", faults, rows)
	}
	return nil
}

func chosen(list, name string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), name)
}

func chooseModel() error {
	cfg, err := config.Load("")
	if err != nil {
		return err
	}
	providers := cfg.ResolveProviders()
	for _, name := range append([]string{"openrouter"}, providers.Names()...) {
		if p := providers[name]; *provider == "" && p.Key != "" && p.Missing == "" {
			*provider = name
		}
	}
	switch *provider = cmp.Or(*provider, "scripted"); {
	case *provider == "scripted" && *agent != scriptedAgent:
		return fmt.Errorf("the scripted model drives only %s; set a provider's key for %s", scriptedAgent, *agent)
	case *provider == "openrouter":
		*model = cmp.Or(*model, defaultModel)
	case *provider != "scripted" && *model == "":
		return fmt.Errorf("name one of %s's models: make acceptance FLAGS='-model MODEL'", *provider)
	}
	return nil
}

// assay runs the binary, and shows its progress. Its error is the last line of that.
func assay(env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(*binary, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), io.MultiWriter(os.Stderr, &stderr)
	out, err := cmd.Output()
	if _, cause, ok := strings.Cut("\n"+stderr.String(), "\nassay: "); ok && err != nil {
		err = errors.New(cause)
	}
	return out, err
}

func agentSetups() ([]string, error) {
	var catalog client.PluginList
	out, err := assay(nil, "plugins", "--json")
	if err := cmp.Or(err, json.Unmarshal(out, &catalog)); err != nil {
		return nil, err
	}
	for _, p := range catalog.Items {
		if p.Kind == "agents" && p.ID == *agent && p.Setups != nil {
			return *p.Setups, nil
		}
	}
	return nil, fmt.Errorf("there is no agent %q", *agent)
}

// runOnce returns the trial even if that ended in an error.
func runOnce(env []string, t task, flags ...string) (client.Trial, error) {
	var doc struct{ Trials []client.Trial }
	out, err := assay(env, append([]string{"run", "--json", "--benchmark", t.benchmark, "--task", t.key}, flags...)...)
	if json.Unmarshal(out, &doc) != nil || len(doc.Trials) != 1 {
		return client.Trial{}, cmp.Or(err, errors.New("the run did not have one trial"))
	}
	return doc.Trials[0], nil
}

func attempt(t task, setup string) (client.Trial, error) {
	flags := []string{"--agent", *agent, "--setup", setup}
	if *provider != "scripted" {
		return runOnce(nil, t, append(flags, "--provider", *provider, "--model", *model)...)
	}
	server, err := serveScript(t, setup)
	if err != nil {
		return client.Trial{}, err
	}
	defer server.Close()
	env := []string{"ASSAY_CUSTOM_BASE_URL=" + server.URL + "/v1", "ASSAY_CUSTOM_API_KEY=scripted-key"}
	return runOnce(env, t, append(flags, "--provider", "custom", "--model", "scripted")...)
}

func describe(t client.Trial) string {
	verdict, check := string(t.Status), t.Message
	if t.Status == client.TrialStatusJudged {
		verdict = text(t.Reason)
		// The first gate that failed, or else the last.
		for _, stage := range t.Stages {
			if stage.Gate {
				check = stage.ID + ": " + stage.Message
				if stage.Status != client.StageStatusPassed {
					break
				}
			}
		}
	}
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%.200s", verdict, text(t.SetupCompliance), seconds(t.AgentSeconds),
		seconds(t.EvaluateSeconds), oneLine(check))
}

func is(verdict *bool) bool { return verdict != nil && *verdict }

func text(s *string) string { return *cmp.Or(s, new("-")) }

func seconds(s *float64) string {
	if s == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f s", *s)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
