// Package swerefactor is the benchmark swe-refactor. It turns the published rows
// into tasks, and repairs their known defects on the way.
package swerefactor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	javabuild "assay/plugins/evaluation/java_build"
	refactoringminer "assay/plugins/evaluation/refactoring_miner"
	"assay/plugins/lang"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// Run is the benchmark's module.
func Run(_ context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
	set, err := load(os.DirFS(req.DataDir))
	return sdk.Response{TaskSet: &set}, err
}

func load(data fs.FS) (sdk.TaskSet, error) {
	l := loader{TaskSet: sdk.TaskSet{Repositories: map[string]sdk.Repository{}}, fileOf: map[string]string{}}
	names, err := dataFiles(data)
	if err != nil {
		return l.TaskSet, err
	}
	for _, name := range names {
		first := len(l.Tasks)
		file, err := readFile(data, name, func(r row) { l.add(r, name) })
		if err != nil {
			return l.TaskSet, err
		}
		for i := range l.Tasks[first:] {
			l.Tasks[first+i].File = &file
		}
		if file.MatchesPin != nil && !*file.MatchesPin {
			l.Warnings = append(l.Warnings, fmt.Sprintf("%s has the SHA-256 %s, and the known release %s; "+
				"each trial records that", name, file.SHA256, topLevelSHA256))
		}
	}
	if !l.recognised {
		return l.TaskSet, fmt.Errorf("there is no row of SWE-Refactor in %s", strings.Join(names, ", "))
	}
	return l.TaskSet, nil
}

type loader struct {
	sdk.TaskSet
	// fileOf says which file each key came from.
	fileOf map[string]string
	// recognised is true once a row has had an id.
	recognised bool
}

var (
	plainName  = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,150}$`)
	fullCommit = regexp.MustCompile(`^[0-9a-f]{40}$`)
	testSource = regexp.MustCompile(`(^|/)(test|tests|it|[a-z]+Test|testFixtures)/`)
)

func (l *loader) add(r row, file string) {
	l.recognised = l.recognised || r.UniqueID != ""
	p, repairs, err := r.project()
	name := cmp.Or(p.Name, r.ProjectName)
	if !plainName().MatchString(name) {
		name = "unknown"
	}
	task := sdk.Task{
		Key: name + "/" + r.UniqueID, Label: name + "/task", Repairs: repairs,
		Facets: map[string]string{"project": name},
	}
	switch earlier, taken := l.fileOf[task.Key]; {
	case taken && earlier != file:
		return // the same row, in another copy
	case taken:
		err = fmt.Errorf("an earlier row has the uniqueId %s too", r.UniqueID)
		task.Key = fmt.Sprintf("%s/row-%d", name, len(l.Tasks)+1)
	case !plainName().MatchString(r.UniqueID):
		err = fmt.Errorf("its uniqueId is %.100q", r.UniqueID)
		task.Key = fmt.Sprintf("%s/row-%d", name, len(l.Tasks)+1)
	}
	for l.fileOf[task.Key] != "" {
		task.Key += "_"
	}
	l.fileOf[task.Key] = file
	if k, known := kinds[r.Type]; known {
		task.Facets["type"], task.Facets["compound"] = r.Type, strconv.FormatBool(k.compound)
	}
	if err = cmp.Or(r.broken, err); err == nil {
		err = l.complete(&task, r, p)
	}
	if err != nil {
		task.Unavailable = fmt.Sprintf("row %d of %s: %v", r.number, r.file, err)
	}
	l.Tasks = append(l.Tasks, task)
}

// project goes by the row, then by its file's name, then by its class.
func (r row) project() (p project, repairs []string, err error) {
	if r.ProjectName != "" {
		p, known := findProject(func(p project) bool { return p.Name == r.ProjectName })
		if !known {
			return p, nil, fmt.Errorf("%.100q is not one of the benchmark's projects", r.ProjectName)
		}
		return p, nil, nil
	}
	p, known := findProject(func(p project) bool { return strings.HasPrefix(r.file, p.Name+"_") })
	if !known {
		p, known = findProject(func(p project) bool { return p.declares(r.MethodNameBefore) })
	}
	if !known {
		return p, nil, errors.New("it has no projectName, and the file is not named PROJECT_" + topLevelName)
	}
	return p, []string{"The row has no projectName; it is " + p.Name + "."}, nil
}

func (r row) command(p project) (c javabuild.Command, repairs []string, err error) {
	text := p.Command
	switch {
	case r.CompileCommand == nil:
		repairs = []string{"The row has no compileCommand; it is the one that the release has for the project."}
	case strings.TrimSpace(*r.CompileCommand)+"'" == p.Command:
		repairs = []string{"The compileCommand lacked its closing quote."}
	default:
		text = *r.CompileCommand
	}
	if len(text) > 8<<10 {
		return c, nil, errors.New("its compileCommand is over the limit of 8 KiB")
	}
	c, err = javabuild.ParseCommand(text)
	return c, repairs, err
}

// complete fills in a task from a row that could be read.
func (l *loader) complete(task *sdk.Task, r row, p project) error {
	k, known := kinds[r.Type]
	jdk := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(r.CompileJDK), "1."), ".0")
	switch {
	case !known:
		return fmt.Errorf("its type is %.100q, which is not one of the six", r.Type)
	case !fullCommit.MatchString(r.CommitID):
		return fmt.Errorf("its commitId is %.100q, not a full commit id", r.CommitID)
	case jdks[jdk] == "":
		return fmt.Errorf("its compileJDK is %.100s; valid: 1.8, 11, 17, 21", fmt.Sprint(r.CompileJDK))
	case !fs.ValidPath(r.FilePathBefore) || path.Ext(r.FilePathBefore) != ".java":
		return fmt.Errorf("its filePathBefore is %.200q, not a Java file in the repository", r.FilePathBefore)
	case len(r.Description)+len(r.MethodNameBefore)+len(r.FilePathBefore) > 16<<10 ||
		strings.ContainsRune(r.Description+r.MethodNameBefore+r.FilePathBefore, 0):
		return errors.New("its names hold a NUL, or are over the limit of 16 KiB")
	}
	described, err := refactoringminer.ReadDescription(r.Description)
	if err != nil {
		return fmt.Errorf("its description: %w", err)
	} else if described.Type != r.Type {
		return fmt.Errorf("its type is %s, and its description is of %s", r.Type, described.Type)
	}
	command, repairs, err := r.command(p)
	if err != nil {
		return err
	}
	task.Repairs = append(task.Repairs, repairs...)

	class, _, _ := strings.Cut(r.MethodNameBefore, "#")
	class, file := cmp.Or(class, described.Class), r.FilePathBefore
	target := sdk.Options{"type": r.Type, "class": class, "method": described.Method}
	if r.Type == moveAndInline {
		file = ""
		task.Repairs = append(task.Repairs,
			"The row's file and snippet are the caller's; the method is found by its class.")
	} else {
		target["file"] = file
	}
	at := 0
	if k.inlines {
		at, target["caller"] = 2, described.Caller
	}
	if line := r.line(at); line > 0 {
		target["line"] = line
	}
	task.Cut = r.cut(described, sdk.Method{Class: class, Method: described.Method, File: file, Line: r.line(at)})
	reference, repairs := r.reference(described)
	task.Repairs = append(task.Repairs, repairs...)

	task.Repository = l.repository(p, r.CommitID, jdk, command)
	task.Instruction, task.Solution = instruction(r.Type, class, described.Method, file, command), sdk.SolutionCommit
	task.Facets["jdk"], task.Facets["testCode"] = jdk, strconv.FormatBool(testSource.MatchString(r.FilePathBefore))
	task.Facets["build"], task.Untried = p.state(r.CommitID, jdk)
	task.Options = map[string]sdk.Options{
		"refactoring_miner": target, "codebleu": {"reference": reference}, "java_build": {"file": r.FilePathBefore},
	}
	return nil
}

// line is the first of one of the row's locations, or 0.
func (r row) line(location int) int {
	if location < len(r.Locations) {
		return max(0, r.Locations[location].StartLine)
	}
	return 0
}

// cut names the refactoring in the commit. The second location is the moved method, or else the edited one.
func (r row) cut(d refactoringminer.Described, source sdk.Method) *sdk.Cut {
	c, second := &sdk.Cut{Type: r.Type, Source: source}, sdk.Method{}
	if fs.ValidPath(r.FilePathAfter) {
		second = sdk.Method{File: r.FilePathAfter, Line: r.line(1)}
	}
	switch r.Type {
	case lang.MoveMethod, lang.MoveAndRenameMethod:
		c.Made = sdk.Method{Class: d.ToClass, Method: d.ToMethod, File: second.File, Line: second.Line}
	case lang.ExtractMethod:
		c.Made, c.Edited = sdk.Method{Class: d.Class, Method: d.ToMethod, File: second.File, Line: r.line(2)}, second
	case extractAndMove:
		c.Made, c.Edited = sdk.Method{Class: d.ToClass, Method: d.ToMethod, Line: r.line(2)}, second
	default:
		c.Edited = second
	}
	return c
}

// reference is the developers' code. Where they extracted a method into another
// file, the row has that method's lines of the wrong file, which are cut off.
func (r row) reference(d refactoringminer.Described) (text string, repairs []string) {
	stem := strings.TrimSuffix(path.Base(r.FilePathBefore), ".java")
	if r.Type != extractAndMove || slices.Contains(strings.Split(d.ToClass, "."), stem) {
		return r.After, nil
	}
	if len(r.Locations) > 1 {
		lines := strings.Split(r.AfterWhole, "\n")
		if at := r.Locations[1]; at.StartLine > 0 && at.StartLine <= at.EndLine && at.EndLine <= len(lines) {
			text = strings.TrimSpace(strings.Join(lines[at.StartLine-1:at.EndLine], "\n"))
		}
	}
	return text, []string{
		"The row's extracted method is text of the wrong file; CodeBLEU's reference is the source method alone.",
	}
}

// repository returns the name of the parent commit, built this way. Tasks that
// share it share their dependencies and their baseline.
func (l *loader) repository(p project, commit, jdk string, command javabuild.Command) string {
	tool, setup := p.environment(jdk, command)
	repo := sdk.Repository{
		Project: p.Name, Source: sdk.Source{Git: p.Address, Ref: commit + "^"}, Environment: []sdk.Tool{tool},
		Setup:   setup,
		Options: map[string]sdk.Options{"java_build": {"command": command.String()}},
	}
	base := fmt.Sprintf("%s-%.12s-jdk%s", p.Name, commit, jdk)
	for name, n := base, 2; ; name, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		other, taken := l.Repositories[name]
		if !taken || (other.Source == repo.Source && other.Setup.Command == setup.Command) {
			l.Repositories[name] = repo
			return name
		}
	}
}
