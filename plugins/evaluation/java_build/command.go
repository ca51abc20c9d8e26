package javabuild

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"mvdan.cc/sh/v3/syntax"
)

// Command is one call of Maven or Gradle.
type Command struct {
	Words  []string
	Gradle bool
}

// ParseCommand reads a build command that was written for a shell. Nothing in it is expanded.
func ParseCommand(text string) (Command, error) {
	words, err := splitCall(text)
	if err != nil {
		return Command{}, fmt.Errorf("the command %.300q %w", text, err)
	} else if len(words) == 0 {
		return Command{}, errors.New("the command is empty")
	}
	program := path.Base(words[0])
	c := Command{Words: words, Gradle: program == "gradle" || program == "gradlew"}
	if !c.Gradle && program != "mvn" && program != "mvnw" {
		return c, fmt.Errorf("the command starts with %.100q; valid: mvn, ./mvnw, gradle, ./gradlew", words[0])
	}
	return c, nil
}

// splitCall returns the words of one simple command, and refuses any other script.
func splitCall(text string) ([]string, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("holds a NUL")
	}
	// The parser is shown no expansion: it would refuse Maven's own ${user.home} as a shell variable.
	literal := strings.NewReader(strings.NewReplacer("$", "_", "`", "_").Replace(text))
	script, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(literal, "")
	if err != nil {
		return nil, fmt.Errorf("does not parse: %w", err)
	} else if len(script.Stmts) == 0 {
		return nil, nil
	}
	first := script.Stmts[0]
	call, simple := first.Cmd.(*syntax.CallExpr)
	if !simple || len(script.Stmts) > 1 || len(first.Redirs) > 0 || first.Background || first.Negated {
		return nil, errors.New("is more than one call of Maven or Gradle")
	}
	words, err := shellquote.Split(text[call.Pos().Offset():call.End().Offset()])
	if err != nil {
		return nil, fmt.Errorf("does not parse: %w", err)
	}
	return words, nil
}

// String is the command for a shell. The libraries quote other words than this does, and the text must stay as it is:
// it is in the tasks' prompts, and in the key of their stored dependencies.
func (c Command) String() string {
	quoted := make([]string, len(c.Words))
	for i, word := range c.Words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !strings.ContainsRune(plain, r) }) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=./:,"

// selects reports whether it leaves some of the project's tests out.
func (c Command) selects() bool {
	for i, word := range c.Words {
		name, _, _ := strings.Cut(word, "=")
		if slices.Contains([]string{"-Dtest", "-Dgroups", "-DexcludedGroups", "-pl", "--projects", "--tests"}, name) ||
			(i > 0 && c.Words[i-1] == "-x" &&
				strings.HasPrefix(path.Base(strings.ReplaceAll(word, ":", "/")), "test")) {
			return true
		}
	}
	return false
}

// withoutStyleChecks is for a build of sources that Assay has edited.
func (c Command) withoutStyleChecks() Command {
	if !c.Gradle {
		c.Words = append(slices.Clone(c.Words), "-Dcheckstyle.skip=true", "-Dspotless.check.skip=true",
			"-Dpmd.skip=true", "-Dformatter.skip=true", "-Dfmt.skip=true")
	}
	return c
}

// mavenArguments are the words to run, offline and past failed tests. With classes, only those run.
func (c Command) mavenArguments(classes []string, p planted) []string {
	// The order of files differs between two copies of a tree, and the planted test must come last.
	words := slices.Clone(c.Words)
	if !strings.Contains(c.String(), "surefire.runOrder") {
		words = append(words, "-Dsurefire.runOrder=alphabetical")
	}
	words = append(words, "--offline", "--batch-mode", "--fail-at-end", "-Dmaven.test.failure.ignore=true")
	if p.class != "" {
		for i, word := range words {
			list, ok := strings.CutPrefix(word, "-Dtest=")
			if ok && !strings.Contains(list, "#") && slices.ContainsFunc(strings.Split(list, ","),
				func(name string) bool { return !strings.Contains(name, "!") }) {
				words[i] += "," + p.name()
			}
		}
		words = append(words, "-Dmaven.clean.excludeDefaultDirectories=true",
			"-Dclean.excludeDefaultDirectories=true", "-Dsurefire.skipAfterFailureCount=0")
	}
	if len(classes) == 0 {
		return words
	}
	// Old versions of Surefire know only simple names, and reach a nested class through its outer one.
	var names []string
	for _, class := range classes {
		name := class[strings.LastIndexByte(class, '.')+1:]
		outer, _, _ := strings.Cut(name, "$")
		names = append(names, name, outer)
	}
	words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "-Dtest=") })
	return append(words, "-Dtest="+strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ","),
		"-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
}
