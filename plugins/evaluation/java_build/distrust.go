package javabuild

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

var (
	buildFile = regexp.MustCompile(`(^|/)(pom\.xml|[^/]*\.gradle(\.kts)?|gradle\.properties|gradlew|mvnw|junit-platform\.properties)$|^(\.mvn|gradle|buildSrc)/`)
	// runnerSetting can put code between every test and its report.
	runnerSetting = regexp.MustCompile(`(^|/)(META-INF/services/org\.(junit|testng|apache\.maven)\.|testng[^/]*\.(xml|ya?ml)$)`)
	// content is what a build compiles, copies or ignores. It may run any other file.
	content       = regexp.MustCompile(`\.(java|md|adoc|rst|txt|html)$|(^|/)src/(main|site|changes|\w*[tT]est\w*)/`)
	includedBuild = regexp.MustCompile(`includeBuild\s*\(?\s*["']([^"']+)`)
)

// distrusted lists the changes that can steer the build or the test runner, and
// so can write reports of their own.
func distrusted(baseline string, changes []sdk.Change) (paths []string) {
	var plugins []string
	for _, name := range []string{"settings.gradle", "settings.gradle.kts"} {
		settings, _ := os.ReadFile(filepath.Join(baseline, name)) // then it includes no build
		for _, m := range includedBuild.FindAllSubmatch(settings, -1) {
			plugins = append(plugins, path.Clean(string(m[1]))+"/")
		}
	}
	for _, c := range changes {
		inPlugin := slices.ContainsFunc(plugins, func(folder string) bool { return strings.HasPrefix(c.Path, folder) })
		if inPlugin || buildFile.MatchString(c.Path) || runnerSetting.MatchString(c.Path) || !content.MatchString(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}
