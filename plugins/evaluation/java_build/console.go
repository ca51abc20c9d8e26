package javabuild

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/process"
)

// ending is how a build ended. A test's result is never part of it.
type ending struct {
	process.Exit
	console
	// refusal is the compiler's, where it ran apart from the build.
	refusal string
}

// console learns from a build's output which of its steps failed, and why.
type console struct {
	root    string
	pending []byte
	// steps are the goals or tasks that failed, and errors the compiler's first complaints.
	steps, errors []string
	// crashed is true if a process that ran tests did not reach its end.
	crashed bool
	last    string
}

var (
	colour       = lazy.Regexp("\x1b\\[[0-9;]*m")
	failedStep   = lazy.Regexp(`^\[ERROR\] Failed to execute goal (.*)|^Execution failed for task (.*)`)
	compileError = lazy.Regexp(`^(?:\[ERROR\] (\S.*\.java:\[\d+,\d+\].*)|(\S.*\.java:\d+: error.*))`)
	crash        = lazy.Regexp(
		`^\[ERROR\] .*(The forked VM terminated without|There was (a timeout|an error) .*in the fork)|` +
			`^> Process 'Gradle Test Executor \d+' finished with non-zero|^Gradle build daemon disappeared`)
	compileStep = lazy.Regexp(`(?i)^\S*(maven-compiler-plugin|:compile\w*')`)
	testStep    = lazy.Regexp(`^\S*(maven-surefire-plugin|maven-failsafe-plugin|:(test|\w+Test)'\.?$)`)
	lintStep    = lazy.Regexp(`:(checkstyle|pmd|spotbugs|compile|spotless|forbiddenApis|animalsniffer)\w*'`)
)

func (c *console) Write(p []byte) (int, error) {
	const longest = 1000
	for piece := range bytes.Lines(p) {
		c.pending = append(c.pending, piece[:min(len(piece), longest-len(c.pending))]...)
		if piece[len(piece)-1] == '\n' {
			c.line()
		}
	}
	return len(p), nil
}

func (c *console) line() {
	text := string(bytes.TrimSpace(c.pending))
	c.pending = c.pending[:0]
	if text == "" {
		return
	}
	if strings.Contains(text, "\x1b") {
		text = colour().ReplaceAllString(text, "")
	}
	// Most lines are a test's own, and there can be millions.
	if !strings.HasPrefix(text, "[ERROR]") && !strings.Contains(text, ": error") &&
		!strings.ContainsAny(text[:min(1, len(text))], "E>G") {
		if c.steps == nil && !strings.HasPrefix(c.last, "[ERROR]") {
			c.last = text
		}
		return
	}
	add := func(list *[]string, pattern *regexp.Regexp, most int) {
		if m := pattern.FindStringSubmatch(text); m != nil && len(*list) < most {
			if found := strings.ReplaceAll(m[1]+m[2], c.root, ""); !slices.Contains(*list, found) {
				*list = append(*list, found)
			}
		}
	}
	// A test that prints such lines must not crowd out a step that is none of its own.
	most := 200
	if m := failedStep().FindStringSubmatch(text); m != nil && !isTestStep(m[1]+m[2]) {
		most++
	}
	add(&c.steps, failedStep(), most)
	add(&c.errors, compileError(), 3)
	c.crashed = c.crashed || crash().MatchString(text)
	if !strings.HasPrefix(c.last, "[ERROR]") || c.last == "[ERROR]" {
		c.last = text
	}
}

func isTestStep(step string) bool {
	return testStep().MatchString(step) && !lintStep().MatchString(step)
}

// The kinds of failure, for the output buildFailure.
const (
	failedCompile = "compile"
	failedOther   = "other"
)

// fault says what failed other than tests, or "" if nothing did.
func (e ending) fault() (kind, message string) {
	// A signal is no verdict on the code: the run is incomplete, and is tried again.
	if e.Code == 0 || e.Killed() || e.TimedOut {
		return "", ""
	}
	others := slices.DeleteFunc(slices.Clone(e.steps), isTestStep)
	switch {
	case e.refusal != "":
		return failedCompile, e.refusal
	case len(others) > 0 && slices.ContainsFunc(others, compileStep().MatchString) && len(e.errors) > 0:
		return failedCompile, "it does not compile: " + strings.Join(e.errors, "; ")
	case len(others) > 0 && compileStep().MatchString(others[0]):
		return failedCompile, fmt.Sprintf("it does not compile: %.400s", others[0])
	case len(others) > 0:
		return failedOther, fmt.Sprintf("a step of the build failed: %.400s", others[0])
	case len(e.steps) == 0 && !e.crashed:
		return failedOther, fmt.Sprintf("the build ended with code %d: %.400s", e.Code, e.last)
	}
	return "", ""
}

// cutShort says why the tests did not all run, or "" if they did.
func (e ending) cutShort(anyFailed bool) string {
	switch {
	case e.TimedOut:
		return "it was stopped at the stage's time limit."
	case e.Killed():
		return "a signal ended the build."
	case e.crashed:
		return "a process that ran tests ended early."
	case e.Code != 0 && !anyFailed:
		return fmt.Sprintf("the tests could not run: %.400s", strings.Join(e.steps, "; "))
	}
	return ""
}
