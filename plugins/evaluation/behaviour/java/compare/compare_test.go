package compare

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
	"assay/plugins/slow"
	"assay/plugins/textfile"
)

// folder has the sources and the classes of one version.
type folder string

func (f folder) ClassPath(string) []string { return []string{string(f)} }
func (f folder) Recompiled() []string      { return nil }
func (f folder) ClassFiles(source string) []string {
	stem := filepath.Join(string(f), strings.TrimSuffix(source, ".java"))
	nested, _ := filepath.Glob(stem + "$*.class")
	return append(nested, stem+".class")
}

// installDriver installs the tool that the manifest describes.
func installDriver(t testing.TB) string {
	data, err := os.ReadFile("../../plugin.yaml")
	require.NoError(t, err)
	var manifest sdk.Manifest
	require.NoError(t, textfile.DecodeYAML(data, &manifest))
	tool := manifest.Tools[0]
	installed := tooltest.Get(t, toolchain.Spec{Name: tool.Name, Maven: tool.Maven})
	require.NoError(t, tooltest.Store().Compile(t.Context(), installed, os.DirFS("../.."), tool.Compile, tool.Release,
		func(string) {}))
	return installed.Dir
}

type example struct {
	name, want string
	target     account.Target
}

// examples compiles the three versions of testdata/cases.txt.
func examples(t testing.TB, jdk, outside string) (Project, []example) {
	data, err := os.ReadFile("testdata/cases.txt")
	require.NoError(t, err)
	choice := regexp.MustCompile(`«.*?»`)
	dirs := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	var all []example
	var sources []string
	for _, text := range strings.Split(strings.ReplaceAll(string(data), "OUTSIDE", outside), "\n== ")[1:] {
		heading, body, _ := strings.Cut(text, "\n")
		name, want, _ := strings.Cut(heading, " ")
		v := account.Version{Path: "p/" + name + ".java", Module: "p." + name, Lines: map[string][]int{}}
		for i, line := range strings.Split(body, "\n") {
			if choice.MatchString(line) {
				v.Lines[v.Path] = append(v.Lines[v.Path], i+2)
			}
		}
		e := example{name, want, account.Target{Old: v, New: v}}
		if strings.Count(choice.FindString(body), "¦") == 2 {
			e.target.Reference = &v
		}
		all, sources = append(all, e), append(sources, v.Path)
		for i, dir := range dirs {
			code := choice.ReplaceAllStringFunc(body, func(found string) string {
				versions := strings.Split(strings.Trim(found, "«»"), "¦")
				return versions[i%len(versions)]
			})
			require.NoError(t, os.CopyFS(dir, fstest.MapFS{
				v.Path: {Data: []byte("package p; public class " + name + " {\n" + code + "}")},
			}))
		}
	}
	for _, dir := range dirs {
		cmd := exec.Command(filepath.Join(jdk, "bin/javac"),
			slices.Concat([]string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g"}, sources)...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	return Project{
		JDK: jdk, Driver: installDriver(t), Baseline: folder(dirs[0]), Patched: folder(dirs[1]),
		Reference: func() (Classes, error) { return folder(dirs[2]), nil },
		Sources:   os.DirFS(dirs[0]), IsTest: func(string) bool { return false },
	}, all
}

func TestCases(t *testing.T) {
	slow.Test(t)
	outside := filepath.Join(t.TempDir(), "outside")
	require.NoError(t, os.WriteFile(outside, nil, 0o644))
	jdk := filepath.Join(tooltest.Get(t, toolchain.Maven).Dir, "lib/jvm")
	project, all := examples(t, jdk, outside)
	// A counterexample ends a run, so each has its own. The others share one.
	runs := map[string][]example{}
	for _, e := range all {
		name := "others"
		if strings.HasPrefix(e.want, "^different") {
			name = e.name
		}
		runs[name] = append(runs[name], e)
	}
	for name, run := range runs {
		t.Run(name, func(t *testing.T) {
			var explanation account.Explanation
			for _, e := range run {
				explanation.Targets = append(explanation.Targets, e.target)
			}
			outcomes, err := Run(t.Context(), project, explanation, t.Output())
			require.NoError(t, err)
			for i, e := range run {
				got := outcomes[i]
				if !regexp.MustCompile(e.want).MatchString(string(got.Account) + " " + got.Why) {
					t.Errorf("%s is %s %s; want %s", e.name, got.Account, got.Why, e.want)
				}
				require.Equal(t, got.Account == sdk.Different, got.Counterexample != nil)
			}
		})
	}
	require.FileExists(t, outside)
}
