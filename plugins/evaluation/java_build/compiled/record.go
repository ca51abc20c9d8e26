// Package compiled gives the classes of a patched Java project without running its build.
//
// The repository's setup builds the baseline once, and keeps a record of that: see
// [RecordMaven]. From it, only the changed files and their dependents are compiled again.
package compiled

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// The record's files, in the folder of the dependencies. The second is a ZIP, under a
// name that keeps it from being taken for a release of the project, and hidden.
const (
	RecordFile  = "build/record.json"
	OutputsFile = "build/outputs.data"
)

// ErrNoRecord means that the setup recorded no build, as under Gradle.
var ErrNoRecord = errors.New("the setup kept no record of the build")

// record is what Recorder.java writes. Its absolute paths are as the setup saw them.
type record struct {
	FormatVersion            int
	Root, Dependencies, Home string
	UserProperties           map[string]string
	// Modules and Compilations are in the order of the build.
	Modules      []*Module
	Compilations []*unit
}

// Module is one of the build's modules.
type Module struct {
	// Dir is its folder in the project, and "" for the root.
	Dir      string
	Artifact Artifact
	Attached []Artifact
	// These four are folders, for [Tree.Locate].
	Target, Classes, TestClasses, TestSources string
	Steps                                     []Step
	TestRuns                                  []TestRun
	// Altered has what a later step changed of the compiler's output.
	Altered []string

	// outputs are the files and folders that its build made.
	outputs []*zip.File
}

// Artifact is a library, or what a module packs.
type Artifact struct {
	Group, Name, Version, Type, Classifier, Scope, File string
	Exclusions                                          []Artifact
}

// Step is one goal that the build ran. Plugin, and each of the libraries that it Uses, is group:name.
type Step struct {
	Plugin, Goal, Phase string
	Uses                []string
}

// TestRun is one execution of Surefire.
type TestRun struct {
	ID, Version string
	// Configuration is the XML from the effective POM, and Properties are the module's at that moment.
	Configuration string
	Properties    map[string]string
	// Libraries are the tests' class path after the module's own classes.
	Libraries, PluginLibraries []Artifact
}

// unit is one call of the compiler.
type unit struct {
	Module, Compiler, Output    string
	Test                        bool
	Arguments, Roots, ClassPath []string
	Includes, Excludes          []string
	// Sources are made relative to the project, as Wrote is.
	Sources, Wrote []string

	module *Module
	// classes has the baseline's, by their source. It is read when first needed.
	classes map[string][]*class
}

// Project is a baseline with the record of its build. It is not safe for concurrent use.
type Project struct {
	record
	baseline, dependencies string
	archive                *zip.ReadCloser
	outputs                map[string]*zip.File
	// recorded matches the setup's folders at the start of a path.
	recorded *regexp.Regexp
}

// Open reads what the setup recorded of the baseline's build. The error is [ErrNoRecord] if there is nothing.
func Open(req sdk.Request) (*Project, error) {
	p := &Project{baseline: req.Baseline, dependencies: os.Getenv(sdk.VarDependencies), outputs: map[string]*zip.File{}}
	text, err := os.ReadFile(filepath.Join(p.dependencies, RecordFile))
	if p.dependencies == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRecord
	} else if err == nil {
		err = json.Unmarshal(text, &p.record)
	}
	if err == nil && p.FormatVersion != 1 {
		err = fmt.Errorf("its format is %d", p.FormatVersion)
	}
	if err == nil {
		p.archive, err = zip.OpenReader(filepath.Join(p.dependencies, OutputsFile))
	}
	if err != nil {
		return nil, fmt.Errorf("read the record of the build: %w", err)
	}
	p.recorded = regexp.MustCompile(`(^|[^\w./-]|file:/*|//)(` + regexp.QuoteMeta(p.Root) + `|` +
		regexp.QuoteMeta(p.Dependencies) + `|` + regexp.QuoteMeta(p.Home) + `)(/|[^\w.-]|$)`)
	for _, f := range p.archive.File {
		if m := p.ModuleOf(f.Name); m != nil && filepath.IsLocal(f.Name) {
			p.outputs[f.Name], m.outputs = f, append(m.outputs, f)
		}
	}
	for _, m := range p.Modules {
		p.undoCoverage(m)
	}
	for _, u := range p.Compilations {
		u.module = p.ModuleOf(u.Module + "/")
		for i, source := range u.Sources {
			u.Sources[i], _ = p.relative(source)
		}
		slices.Sort(u.Sources)
	}
	return p, nil
}

// undoCoverage takes the classes that JaCoCo set aside when it instrumented them in place.
func (p *Project) undoCoverage(m *Module) {
	target, _ := p.relative(m.Target)
	classes, _ := p.relative(m.Classes)
	m.Altered = slices.DeleteFunc(m.Altered, func(name string) bool {
		original := p.outputs[target+"/generated-classes/jacoco"+strings.TrimPrefix(name, classes)]
		if original != nil && p.outputs[name] != nil {
			p.outputs[name] = original
		}
		return original != nil
	})
}

// Close ends the use of the project. The files of its trees stay.
func (p *Project) Close() error { return p.archive.Close() }

// JDK is the home of the one that compiles.
func (p *Project) JDK() string { return os.Getenv("JAVA_HOME") }

// ModuleOf returns the innermost module whose folder has a path of the project, or nil.
func (p *Project) ModuleOf(name string) (found *Module) {
	for _, m := range p.Modules {
		if (m.Dir == "" || strings.HasPrefix(name, m.Dir+"/")) && (found == nil || len(m.Dir) > len(found.Dir)) {
			found = m
		}
	}
	return found
}

// Compiles reports whether the build compiles a source, or would if it were added.
func (p *Project) Compiles(source string) bool {
	return slices.ContainsFunc(p.Compilations, func(u *unit) bool { return p.takes(u, source) })
}

// TestedBy returns the modules that compile a source as a test of theirs, and run tests.
func (p *Project) TestedBy(source string) (modules []*Module) {
	for _, u := range p.Compilations {
		if u.Test && len(u.module.TestRuns) > 0 && p.takes(u, source) {
			modules = append(modules, u.module)
		}
	}
	return modules
}

// TestSources lists the baseline's sources that a module compiles as its tests.
func (p *Project) TestSources(m *Module) (sources []string) {
	for _, u := range p.Compilations {
		if u.Test && u.module == m {
			sources = append(sources, u.Sources...)
		}
	}
	return sources
}

func (p *Project) takes(u *unit, source string) bool {
	if _, has := slices.BinarySearch(u.Sources, source); has {
		return true
	}
	// Generated sources lie there, and the build removes any other file.
	if target, _ := p.relative(u.module.Target); strings.HasPrefix(source, target+"/") {
		return false
	}
	for _, root := range u.Roots {
		root, _ = p.relative(root)
		rest, inside := strings.CutPrefix(source, root+"/")
		matches := func(pattern string) bool { return matchesAnt(pattern, rest) }
		if inside && path.Ext(rest) == ".java" && (len(u.Includes) == 0 || slices.ContainsFunc(u.Includes, matches)) &&
			!slices.ContainsFunc(u.Excludes, matches) {
			return true
		}
	}
	return false
}

// matchesAnt reads a pattern as Maven's scanner of folders does.
func matchesAnt(pattern, name string) bool {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	pattern = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`).
		Replace(regexp.QuoteMeta(pattern))
	matched, _ := regexp.MatchString("^"+pattern+"$", name) // all else is quoted
	return matched
}

// relative makes a recorded path relative to the project, if it lies there.
func (p *Project) relative(recorded string) (string, bool) {
	return strings.CutPrefix(path.Clean(recorded), p.Root+"/")
}

// owner returns the module that makes an entry of a class path, or nil for a library.
func (p *Project) owner(entry string) *Module {
	if name, inside := p.relative(entry); inside {
		return p.ModuleOf(name)
	}
	return nil
}

// output returns a file that the baseline's build made.
func (p *Project) output(name string) ([]byte, error) {
	f := p.outputs[name]
	if f == nil {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, f.UncompressedSize64)
	_, err = io.ReadFull(r, data)
	return data, err
}
