package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// javaTasks are the six refactorings of the one commit in testdata/java.
var javaTasks = []struct{ id, kind, file, method, description string }{
	{
		"extract", "Extract Method", "main/java/shop/Cart", "Cart#total",
		"private subtotal() : int extracted from public total(discount int) : int in class shop.Cart",
	},
	{
		"inline", "Inline Method", "main/java/shop/Cart", "Cart#isLarge",
		"private isLarge() : boolean inlined to public size() : String in class shop.Cart",
	},
	{"move", "Move Method", "test/java/shop/CartTest", "CartTest#onlyNothingIsFree",
		"public onlyNothingIsFree() : void from class shop.CartTest to public onlyNothingIsFree() : void from class " +
			"shop.PricesTest"},
	{"extractmove", "Extract And Move Method", "main/java/shop/Cart", "Cart#receipt",
		"package format(amount int) : String extracted from public receipt() : String in class shop.Cart & moved " +
			"to class shop.Prices"},
	{
		"moverename", "Move And Rename Method", "main/java/shop/Cart", "Cart#tax",
		"package tax(net int) : int from class shop.Cart to package taxOn(net int) : int from class shop.Prices",
	},
	{"moveinline", "Move And Inline Method", "main/java/shop/Cart", "Prices#shipping",
		"package shipping(parcels int) : int moved from class shop.Prices to class shop.Cart & inlined to public " +
			"postage() : int"},
}

// javaHome makes testdata/java a clone, and returns its second commit with the
// rows of swe-refactor that make it a project's.
func javaHome(t *testing.T, project, command string) (h *home, commit string, rows []map[string]any) {
	h = newHome(t)
	require.NoError(t, os.CopyFS(filepath.Join(h.dir, "java"), os.DirFS("testdata/java")))
	commit = h.sh(`cp -r java/before clone; cd clone; git init -q; git add .; git commit -qm before
		cp -r ../java/after/src .; git commit -qam after; git rev-parse HEAD`)
	for _, task := range javaTasks {
		rows = append(rows, map[string]any{
			"uniqueId": commit + "_" + task.id, "type": task.kind, "description": task.kind + "\t" +
				task.description, "projectName": project, "commitId": commit,
			"filePathBefore": "src/" + task.file + ".java", "methodNameBefore": "shop." + task.method,
			"compileCommand": command, "compileJDK": 17,
			"sourceCodeAfterRefactoring": "public int total(int discount) { int sum = subtotal(); " +
				"return Math.max(0, sum - discount); }",
		})
	}
	return h, commit, rows
}

func swe(task string, args ...string) []string {
	return append([]string{"run", "--json", "--benchmark", "swe-refactor", "--task", task}, args...)
}

func stageOf(trial client.Trial, id string) client.Stage {
	for _, stage := range trial.Stages {
		if stage.ID == id {
			return stage
		}
	}
	return client.Stage{}
}

func TestSWERefactorWithMaven(t *testing.T) {
	h, commit, rows := javaHome(t, "gson", "mvn -U clean package")
	like := func(id string, changes ...any) map[string]any {
		row := parse[map[string]any](t, marshal(rows[0]))
		row["uniqueId"] = id
		for i := 0; i < len(changes); i += 2 {
			row[changes[i].(string)] = changes[i+1]
		}
		return row
	}
	rows = append(rows, like("unquoted", "compileCommand", "mvn 'clean"),
		like("lost", "commitId", strings.Repeat("1", 40)),
		like("sibling", "methodNameBefore", "shop.Cart#gross", "description",
			"Extract Method\tprivate x() : int extracted from public gross() : int in class shop.Cart"))
	h.write("rows.json", marshal(rows))
	h.env = append(h.env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+h.dir+"/clone.insteadOf",
		"GIT_CONFIG_VALUE_0=https://github.com/google/gson.git")
	h.shareDownloads("swe-refactor", "gson")

	s := h.serve()
	s.ok("provision", "swe-refactor", "--from", filepath.Join(h.dir, "rows.json"))
	require.Empty(t, h.glob("data/sources/swe-refactor/gson-*"), "no repository is provisioned before it is needed")
	h.write("other.json", `{"some": "file"}`)
	s.refused("no row of SWE-Refactor", "provision", "swe-refactor", "--from", filepath.Join(h.dir, "other.json"))
	s.refused("does not parse", swe("gson/unquoted", "--agent", "noop")...)
	s.refused("lacks the commit", "provision", "swe-refactor", "--task", "gson/lost")
	unavailable := map[string]string{}
	for _, task := range parse[client.TaskList](t, s.ok("tasks", "--benchmark", "swe-refactor", "--json")).Items {
		if task.Unavailable != nil {
			unavailable[task.TaskKey] = *task.Unavailable
		}
	}
	require.Len(t, unavailable, 2)
	require.Contains(t, unavailable["gson/lost"], "lacks the commit")

	run := func(task string, args ...string) client.Trial {
		return parse[document](t, s.ok(swe(task, args...)...)).Trials[0]
	}
	six := parse[document](t,
		s.ok(swe("gson/"+commit+"_*", "--agent", "oracle", "--stages", "refactoring_miner")...)).Trials
	require.Len(t, six, 6)
	for _, trial := range six {
		require.Equal(t, "judged null true null null not_measured", verdicts(trial), "%s: %s", trial.TaskKey,
			trial.Message)
		require.Contains(t, marshal(trial.Provenance), "the refactoring alone", trial.TaskKey)
	}

	moved := run("*_move", "--agent", "oracle", "--stages", "all")
	require.Equal(t, verified, verdicts(moved), moved.Message)
	require.JSONEq(t, `{"shop.CartTest::onlyNothingIsFree": ["shop.PricesTest::onlyNothingIsFree"]}`,
		marshal((*stageOf(moved, "java_build").Outputs)["moved"]))
	require.EqualValues(t, 4, (*stageOf(moved, "java_build").Outputs)["testsCompared"])
	require.Contains(t, s.artifact(moved, "eval/java_build.log"), "Failures: [WARNING] 9",
		"the console holds a result line that is not one")
	require.NotNil(t, moved.Codebleu)
	require.NotNil(t, moved.Provenance.TaskFileSha256)
	require.Equal(t, noChange, verdicts(run("*_inline", "--agent", "noop")))

	score := func(task, edit string, args ...string) client.Trial {
		patch := h.sh("cd clone; git checkout -q HEAD .; " + edit + "; git diff HEAD^")
		h.write("predictions.jsonl", marshal(map[string]string{"instance_id": task, "model_patch": patch + "\n"}))
		return parse[document](t, s.ok(append([]string{
			"score", "--json", "--benchmark", "swe-refactor",
			"--predictions", filepath.Join(h.dir, "predictions.jsonl"),
		}, args...)...)).Trials[0]
	}
	// PricesTest does not reach Cart, so it runs only on request, as the published rule needs.
	selected := score("gson/"+commit+"_inline", `git checkout -q HEAD^ .; sed -i -e '/boolean isLarge/,+3d' `+
		`-e 's/isLarge()/cents.length > 3 \&\& cents[0] > 0/' src/main/java/shop/Cart.java`)
	require.Equal(t, "judged null true true true verified", verdicts(selected), selected.Message)
	require.EqualValues(t, 3, (*stageOf(selected, "java_build").Outputs)["testsRun"])
	require.Subset(t, *stageOf(selected, "java_build").Outputs, map[string]any{"runnerChecked": true, "warm": true})
	require.Contains(t, accounts(selected), "refactoring")
	full := parse[document](t, s.ok("rescore", selected.RunID, "--json", "--stages", "all")).Trials[0]
	require.Equal(t, verified, verdicts(full), full.Message)
	require.EqualValues(t, 4, (*stageOf(full, "java_build").Outputs)["testsRun"])

	// No test has a cart of three.
	slipped := score("gson/"+commit+"_inline", `git checkout -q HEAD^ .; sed -i -e '/boolean isLarge/,+3d' `+
		`-e 's/isLarge()/cents.length >= 3 \&\& cents[0] > 0/' src/main/java/shop/Cart.java`)
	require.Regexp(t, "^judged null \\w+ false false ", verdicts(slipped), slipped.Message)
	require.EqualValues(t, "passed", stageOf(slipped, "java_build").Status)
	require.Equal(t, "behaviour_differs", *stageOf(slipped, "behaviour").Reason)
	require.Regexp(t, `(?s)^new Cart\(\[\d+, 0, 0\]\).size\(\) returned "small" and now returns "large".*`+
		`eval/counterexample.java:.*class Counterexample.*\n# different, line`, s.ok("diff", slipped.ID))

	broken := score("gson/"+commit+"_extract",
		"sed -i 's/private int subtotal/private long subtotal/' src/main/java/shop/Cart.java", "--stages", "all")
	require.Equal(t, "judged false true false false build_failed", verdicts(broken))
	require.Contains(t, broken.Message, "does not compile: src/main/java/shop/Cart.java")
	// The published rule sees neither the wrong method nor the lost assertion.
	lax := score("gson/sibling", "sed -i '/assertFalse(Prices.isFree(1))/d' src/test/java/shop/PricesTest.java",
		"--stages", "all")
	require.Regexp(t, "^judged true false false false ", verdicts(lax))
	require.Equal(t, "assertions_lost", *stageOf(lax, "java_build").Reason)

	// An agent builds offline, cannot change the dependencies, and is not told the commit.
	agent := run("*_extract", "--stages", "workspace_changed", "--agent", "command", "--command",
		`mvn -q compile && echo built; touch "$ASSAY_DEPENDENCIES/x" || echo sealed
		env; cat "$ASSAY_PROMPT_FILE"; git log --all; ls -R /opt/assay/dependencies/*/shop
		mkdir src/main/java/shop/build; echo 'class A {}' > src/main/java/shop/build/A.java`)
	terminal := s.artifact(agent, "terminal.log")
	require.Regexp(t, `(?s)built.*sealed.*total\(int discount\)`, terminal)
	require.NotRegexp(t, commit[:8]+"|subtotal", terminal)
	patch := s.artifact(agent, "diff.patch")
	require.Contains(t, patch, "shop/build/A.java")
	require.NotContains(t, patch, "target/")
	require.Equal(t, 2, strings.Count(s.logs(), "running java_build on the untouched repository"),
		"tasks on one commit share the baselines of the whole suite and of CartTest")
}

func TestSWERefactorWithGradle(t *testing.T) {
	h, _, rows := javaHome(t, "mockito", "gradle clean build")
	h.write("mockito_pure_refactoring_data.json", marshal(rows))
	// The folder has both the data and a clone. Should the clone be passed over, git finds nothing.
	h.env = append(h.env, "GIT_ALLOW_PROTOCOL=file")
	h.ok("provision", "swe-refactor", "--from", h.dir)
	trial := parse[document](t, h.ok(swe("*_move", "--agent", "oracle", "--stages", "all")...)).Trials[0]
	require.Equal(t, verified, verdicts(trial), trial.Message)
	require.EqualValues(t, 4, (*stageOf(trial, "java_build").Outputs)["testsCompared"])
	require.EqualValues(t, 1, (*stageOf(trial, "java_build").Outputs)["testsMoved"])
	require.Equal(t, true, (*stageOf(trial, "java_build").Outputs)["runnerChecked"])
	// Gradle leaves no record of its build, so javac alone gives the classes.
	trial = parse[document](t, h.ok(swe("*_extractmove", "--agent", "oracle", "--stages", "behaviour")...)).Trials[0]
	require.Contains(t, accounts(trial), "refactoring")
	require.NotContains(t, accounts(trial), "unaccounted", trial.Message)
}
