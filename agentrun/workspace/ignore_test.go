package workspace_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/agentrun/workspace"
)

func (r trip) paths() (paths []string) {
	for _, c := range r.changes {
		paths = append(paths, c.Path)
	}
	return paths
}

func TestThePinnedIgnoreRulesApplyToNewFilesOnly(t *testing.T) {
	s := snapshot(t, `printf '\357\273\277.venv\r\n.coverage\r\n*.log\r\n!keep.log\r\nout/\r\n' > .gitignore
		mkdir -p sub out; echo /local > sub/.gitignore; echo old | tee shop.py old.log out/tracked`)
	r := roundTrip(t, s, func(dir string) {
		sh(t, dir, `mkdir -p .venv/lib; mkfifo .venv/pipe
			echo new | tee .venv/lib/x.py .coverage a.log keep.log old.log out/tracked out/new
			echo new | tee sub/local local sub/out mine.py :odd.log
			echo mine.py > .gitignore; echo '*' > sub/.gitignore`)
	})
	require.Equal(t, []string{
		".gitignore", "keep.log", "local", "mine.py", "old.log", "out/tracked", "sub/.gitignore", "sub/out",
	}, r.paths())
	require.Equal(t, workspace.Captured{
		Ignored: []string{".coverage", ".venv", ":odd.log", "a.log", "out/new", "sub/local"},
	}, r.Captured)
}

func TestTheRulesMeanWhatTheyMeanToGit(t *testing.T) {
	slow.Test(t)
	rules := rapid.SliceOfN(rapid.SampledFrom([]string{
		"x", "x/", "/x", "!x", "!x/", "x/*", "!x/y", "**/y", "a/**", "!a/x/", "*", "!*/", "[xy]", `\!`, "y  ", "#x",
		"a/*/y",
	}), 0, 4)
	paths := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "x", "y", "!", "*", ":(top)x"}), 1, 3), 1, 6)
	rapid.Check(t, func(rt *rapid.T) {
		source := t.TempDir()
		require.NoError(rt, os.Mkdir(filepath.Join(source, "a"), 0o755))
		for _, name := range []string{".gitignore", "a/.gitignore"} {
			require.NoError(rt,
				os.WriteFile(filepath.Join(source, name), []byte(strings.Join(rules.Draw(rt, name), "\n")), 0o644))
		}
		var untracked string
		r := roundTrip(t, snapshotOf(t, source), func(dir string) {
			for _, names := range paths.Draw(rt, "paths") {
				path := filepath.Join(dir, filepath.Join(names...))
				_ = os.MkdirAll(filepath.Dir(path), 0o755) // a file may be in the way
				_ = os.WriteFile(path, nil, 0o644)
			}
			untracked = sh(rt, dir, "git ls-files --others --exclude-standard")
		})
		require.ElementsMatch(rt, strings.Fields(untracked), r.paths())
	})
}

func TestAnIgnoredFileThatTheChangeNeedsIsKept(t *testing.T) {
	slow.Test(t)
	s := snapshot(t,
		`printf 'build/\nlib/\nvenv\ncore*\n*.orig\n*.json\nlocal_settings.py\n' > .gitignore
		mkdir cmd; echo '{}' > old.json; printf '\0\1' > logo
		printf 'def total(prices):\n    return sum(prices)\n\ndef label(name):\n    return name.title()\n' > shop.py
		printf 'from shop import total\nprint(total([1]))\n' > main.py
		printf 'package main\n\nfunc main() {\n\tprintln("hello there")\n}\n' > cmd/main.go`)
	for _, c := range []struct {
		name, edit string
		kept       []string
	}{
		{
			"a moved file", `mkdir lib; mv main.py lib/; touch lib/__init__.py lib/run.log`,
			[]string{"lib/__init__.py", "lib/main.py"},
		},
		{"a moved binary", `mkdir lib; mv logo lib/`, []string{"lib/logo"}},
		{"a build's copy of a deleted file", `mkdir -p build/lib; cp *.py build/lib; rm main.py`, nil},
		{"a moved function", `tail -n 2 shop.py > core.py; sed -i '3,$d' shop.py`, []string{"core.py"}},
		{
			"a moved module that leaves a shim",
			`mkdir lib; mv shop.py lib/; echo 'from lib.shop import *' > shop.py`, []string{"lib/shop.py"},
		},
		{
			"new modules, one imported by the other", `echo 'import core_b' >> shop.py; ` +
				`echo 'import core_a' > core_b.py; echo 'x = 1' > core_a.py; echo 'x = 2' > core_c.py`,
			[]string{"core_a.py", "core_b.py"},
		},
		{
			"a new package", `mkdir cmd/build; echo 'package build' > cmd/build/flags.go; ` +
				`printf 'import (\n\t"m/cmd/build"\n)\n' >> cmd/main.go`, []string{"cmd/build/flags.go"},
		},
		{
			"a new file of a Go package", `echo 'func greet() {}' > cmd/core_a.go; ` +
				`echo 'func unused() {}' > cmd/core_b.go; sed -i 's/^}/\tgreet()\n}/' cmd/main.go`,
			[]string{"cmd/core_a.go"},
		},
		{"a new language", `echo 'import "./core"' > app.ts; echo 'let x' > core.ts`, []string{"core.ts"}},
		{
			"new data", `echo '{}' | tee rates.json total.json; echo 'total = load("rates.json")' >> shop.py`,
			[]string{"rates.json"},
		},
		{
			"copies from before the edit", `mkdir -p build/lib; cp *.py build/lib; cp shop.py shop.py.orig; ` +
				`sed -i 's/sum(prices)/math.fsum(prices)/; s/total/_total/' *.py`, nil,
		},
		{
			"copies from before a move",
			`mkdir -p build/lib; cp *.py build/lib; mv shop.py store.py; sed -i s/shop/store/ main.py`, nil,
		},
		{"an installed copy of a deleted file", `mkdir -p venv/x; touch venv/pyvenv.cfg; mv main.py venv/x/`, nil},
		{
			"files that only the new rules name", `mkdir lib; echo 'x = 1' | tee lib/a.py local_settings.py; ` +
				`printf '!lib/a.py\n!local_settings.py\n' >> .gitignore`, nil,
		},
	} {
		r := roundTrip(t, s, func(dir string) { sh(t, dir, c.edit) })
		require.Equal(t, c.kept, r.KeptThoughIgnored, c.name)
		for name := range tree(t, r.agent) {
			_, judged := tree(t, r.evaluator)[name]
			recorded := slices.ContainsFunc(r.Ignored, func(root string) bool {
				return strings.HasPrefix(name+"/", "/"+root+"/")
			})
			require.NotEqual(t, judged, recorded, "%s: %s is either in the patch or on record", c.name, name)
		}
	}
}

func TestABenchmarksExceptionOutranksTheRepositorysRules(t *testing.T) {
	s, dir, patch := snapshot(t, "echo build > .gitignore"), t.TempDir(), filepath.Join(t.TempDir(), "patch")
	require.NoError(t, s.Checkout(t.Context(), dir, nil))
	sh(t, dir, "mkdir -p build src/x/build; echo new | tee build/A src/x/build/A")
	_, err := s.Capture(t.Context(), dir, patch, workspace.CaptureOptions{
		Ignore: []string{"!src/**/build"}, MaxBytes: limit, Scratch: t.TempDir(),
	})
	require.NoError(t, err)
	require.Equal(t, "1\t0\tsrc/x/build/A\n", sh(t, t.TempDir(), "git apply --numstat "+patch))
}
