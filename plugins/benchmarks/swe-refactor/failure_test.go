package swerefactor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// attemptBuild runs a command as the setup does, among some files. It returns the exit code and the cause.
func attemptBuild(t *testing.T, command string, files map[string]string, env ...string) (int, string) {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commonScript+"attempt "+command)
	cmd.Dir = dir
	cmd.Env = append([]string{"TMPDIR=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, env...)
	out, err := cmd.CombinedOutput()
	require.Error(t, err, "%s", out)
	_, cause, named := strings.Cut(string(out), "\nassay error: ")
	require.True(t, named, "%s", out)
	return cmd.ProcessState.ExitCode(), strings.TrimSpace(cause)
}

func TestMavenTellsAMissingArtifactFromARepositoryThatFails(t *testing.T) {
	slow.Test(t)
	maven := tooltest.Get(t, toolchain.Maven)
	// A path starts with the status that it is answered with.
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:4])
		w.WriteHeader(status)
	}))
	defer repository.Close()
	const (
		orphan = "<parent><groupId>shop</groupId><artifactId>gone</artifactId><version>1</version></parent>"
		alone  = "<groupId>shop</groupId><version>1</version><packaging>pom</packaging>"
	)
	for _, c := range []struct {
		status    int
		blocked   bool
		pom, goal string
		code      int
		cause     string
	}{
		{404, false, orphan, "validate", 1, "Could not find artifact shop:gone:pom:1"},
		{502, false, orphan, "validate", sdk.ExitTryAgain, "Could not transfer artifact shop:gone:pom:1"},
		{502, true, orphan, "validate", 1, "Blocked mirror"},
		{404, false, alone, "gone:goal", 1, "No plugin found for prefix 'gone'"},
		{502, false, alone, "gone:goal", sdk.ExitTryAgain, "No plugin found for prefix 'gone'"},
	} {
		code, cause := attemptBuild(t, `"$MVN" -B -s settings.xml -Dmaven.repo.local=local `+c.goal, map[string]string{
			"pom.xml": "<project><modelVersion>4.0.0</modelVersion><artifactId>a</artifactId>" + c.pom + "</project>",
			"settings.xml": fmt.Sprintf("<settings><mirrors><mirror><id>only</id><mirrorOf>*</mirrorOf><url>%s/%d"+
				"</url><blocked>%t</blocked></mirror></mirrors></settings>", repository.URL, c.status, c.blocked),
		}, "MVN="+filepath.Join(maven.Dir, "bin/mvn"), "JAVA_HOME="+filepath.Join(maven.Dir, "lib/jvm"),
			"MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
		require.Contains(t, cause, c.cause)
		require.Equal(t, c.code, code, cause)
	}
}

func TestTheCauseIsWhatEndedTheBuild(t *testing.T) {
	for _, c := range []struct {
		log   string
		code  int
		cause string
	}{
		{`[ERROR] CartTest.pays:9 Connection refused
[WARNING] Could not transfer metadata shop:tax/maven-metadata.xml from/to old (https://old.example): timed out
[ERROR] COMPILATION ERROR : 
[INFO] BUILD FAILURE
[ERROR] Failed to execute goal compile on project till: Compilation failure
[ERROR] Till.java:[3,5] cannot find symbol
[ERROR] 
[ERROR] -> [Help 1]
[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
[ERROR] Re-run Maven using the -X switch to enable full debug logging.
`, 1, "Failed to execute goal compile on project till: Compilation failure Till.java:[3,5] cannot find symbol"},
		{`Till.java:3: error: cannot find symbol
* What went wrong:
Execution failed for task ':compileJava'.
> Compilation failed; see the compiler error output for details.

* Try:
> Run with --info option to get more log output.
`, 1, "Execution failed for task ':compileJava'. Till.java:3: error: cannot find symbol"},
		{"* What went wrong:\n> Could not find shop:gone:1.\n* Try:\n", 1, "Could not find shop:gone:1."},
		{
			"* What went wrong:\n> Could not resolve shop:tax:1.\n   > Could not GET 'tax.pom'.\n* Try:\n",
			sdk.ExitTryAgain, "Could not resolve shop:tax:1. Could not GET 'tax.pom'.",
		},
		{
			"* What went wrong:\nPlugin [id: 'tax'] was not found in any of the following sources:\n* Try:\n",
			sdk.ExitTryAgain, "Plugin [id: 'tax'] was not found in any of the following sources:",
		},
		{"cp: No space left on device", sdk.ExitTryAgain, ""},
	} {
		code, cause := attemptBuild(t, `sh -c 'cat log; exit 1'`, map[string]string{"log": c.log})
		require.Equal(t, c.cause, cause)
		require.Equal(t, c.code, code, c.log)
	}
}
