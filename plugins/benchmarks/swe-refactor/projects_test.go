package swerefactor

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	javabuild "assay/plugins/evaluation/java_build"
	"assay/plugins/sdk"
)

func TestEveryRecipeIsWellFormed(t *testing.T) {
	require.Len(t, projects(), 18)
	for _, p := range projects() {
		command, err := javabuild.ParseCommand(p.Command)
		require.NoError(t, err)
		require.Regexp(t, `^https://github\.com/[\w-]+/`+p.Name+`\.git$`, p.Address)
		found, _ := findProject(func(other project) bool { return other.declares(p.Packages[0] + "A") })
		require.Equal(t, p.Name, found.Name)
		for _, option := range p.MavenOptions {
			require.False(t, command.Gradle, p.Name)
			require.Regexp(t, `^-\S+$`, option)
		}

		commits := slices.Concat(slices.Collect(maps.Values(p.Built))...)
		for jdk := range p.Built {
			require.Contains(t, jdks, jdk, p.Name)
		}
		for i, o := range p.Untried {
			require.NotEmpty(t, o.Cause, p.Name)
			require.True(t, len(o.Commits) > 0 || i == len(p.Untried)-1, "%s: a cause for all hides the rest", p.Name)
			commits = append(commits, o.Commits...)
		}
		for i, commit := range commits {
			require.Regexp(t, `^[0-9a-f]{8}$`, commit, p.Name)
			require.NotContains(t, commits[:i], commit, p.Name)
		}
	}
}

func TestATaskIsBuiltOnlyOnTheCommitAndJDKThatWereTried(t *testing.T) {
	some := project{
		Name: "shop", Built: map[string][]string{"11": {"aa"}}, Untried: []obstacle{{"no jar", []string{"bb"}}},
	}
	rest := some
	rest.Untried = []obstacle{some.Untried[0], {Cause: "no plugin"}}
	for _, c := range []struct {
		project
		commit, jdk, facet, cause string
	}{
		{some, "aa1", "11", built, ""},
		{some, "aa1", "17", sampled, ""},
		{some, "cc1", "11", sampled, ""},
		{some, "bb1", "11", untried, "shop: no jar"},
		{rest, "aa1", "11", built, ""},
		{rest, "bb1", "11", untried, "shop: no jar"},
		{rest, "cc1", "11", untried, "shop: no plugin"},
		{project{Name: "shop"}, "aa1", "11", untried, "shop: no commit has been built"},
	} {
		facet, cause := c.state(c.commit, c.jdk)
		require.Equal(t, []string{c.facet, c.cause}, []string{facet, cause}, "%v", c)
	}
}

func TestARecipeReachesTheSetupAndLaterBuilds(t *testing.T) {
	p := project{Name: "shop", MavenOptions: []string{"-Dsite.skip"}, Env: map[string]string{"TZ": "UTC"}}
	command, err := javabuild.ParseCommand("mvn package")
	require.NoError(t, err)
	l := loader{TaskSet: sdk.TaskSet{Repositories: map[string]sdk.Repository{}}}
	repo := l.Repositories[l.repository(p, commit, "17", command)]
	require.Contains(t, repo.Setup.Command, "set -- mvn package -Dsite.skip\n")
	require.Regexp(t, `^--offline .* -Dsite.skip$`, repo.Setup.Env["MAVEN_ARGS"])
	require.Equal(t, "UTC", repo.Environment[0].Env["TZ"])
	require.Equal(t, "mvn package", repo.Options["java_build"]["command"], "the published command decides")
}
