package swerefactor

import (
	_ "embed" // for the recipes
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	javabuild "assay/plugins/evaluation/java_build"
	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

// The values of the facet build.
const (
	built = "built"
	// sampled is for a commit that was not tried, of a project that has others which were built.
	sampled = "sampled"
	untried = "untried"
)

// project is the recipe for one of the benchmark's 18. projects.yaml explains the fields.
type project struct {
	Name         string            `json:"name"`
	Address      string            `json:"address"`
	Command      string            `json:"command"`
	Packages     []string          `json:"packages"`
	MavenOptions []string          `json:"mavenOptions"`
	Env          map[string]string `json:"env"`
	// Built has the starts of commit ids, by JDK.
	Built   map[string][]string `json:"built"`
	Untried []obstacle          `json:"untried"`
}

// obstacle is why commits were not built. With none named, it is about all of those.
type obstacle struct {
	Cause   string   `json:"cause"`
	Commits []string `json:"commits"`
}

//go:embed projects.yaml
var recipes []byte

var projects = sync.OnceValue(func() (all []project) {
	if err := textfile.DecodeYAML(recipes, &all); err != nil {
		panic(fmt.Errorf("projects.yaml: %w", err)) // it is compiled in, and tested
	}
	return all
})

func findProject(matches func(project) bool) (project, bool) {
	if i := slices.IndexFunc(projects(), matches); i >= 0 {
		return projects()[i], true
	}
	return project{}, false
}

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func (p project) declares(class string) bool { return startsWithAny(class, p.Packages) }

// state gives the facet build of the tasks on a commit, and why they are untried if they are.
func (p project) state(commit, jdk string) (facet, cause string) {
	if startsWithAny(commit, p.Built[jdk]) {
		return built, ""
	}
	for _, o := range p.Untried {
		if len(o.Commits) == 0 || startsWithAny(commit, o.Commits) {
			return untried, p.Name + ": " + o.Cause
		}
	}
	if len(p.Built) == 0 {
		return untried, p.Name + ": no commit has been built"
	}
	return sampled, ""
}

// environment adds what the project needs to that of its command. The command stays the published one, in the prompt
// and in the verdict, so the options reach an agent's own calls of Maven in the same way as the evaluation's.
func (p project) environment(jdk string, command javabuild.Command) (sdk.Tool, *sdk.Setup) {
	var options []string
	if !command.Gradle {
		options = p.MavenOptions
	}
	command.Words = slices.Concat(command.Words, options)
	tool, setup := environment(jdk, command)
	maps.Copy(tool.Env, p.Env)
	if len(options) > 0 {
		setup.Env["MAVEN_ARGS"] += " " + strings.Join(options, " ")
	}
	return tool, setup
}
