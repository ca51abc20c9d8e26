// Package unrecorded compiles a Java project of whose build there is no record, as under Gradle.
//
// It calls javac on the source folders that a change touches, with the jars that the setup left. That may not be what
// the build does. But all versions are compiled alike, and a project that needs more, such as generated code, fails.
package unrecorded

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/plugins/lang/java"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

var (
	packageLine = lazy.Regexp(`(?m)^\s*package\s+([\w.]+)\s*;`)
	topLevel    = lazy.Regexp(`(?m)^(?:[a-z-]+ )*(?:class|@?interface|enum|record) ([\w$]+)`)
	complaint   = lazy.Regexp(`(?m)^.*error: .*`)
)

// Project is a baseline, and the part of it that is compiled.
type Project struct {
	baseline, jdk string
	// sources has the text of the product's Java files.
	sources map[string][]byte
	// roots are the source folders that are compiled whole, and users the files elsewhere that name a changed one.
	roots, users []string
	jars         []string
}

// Open reads the baseline. The changes of both the patch and the reference solution decide what is compiled.
func Open(req sdk.Request, jdk string, isTest func(string) bool) (*Project, error) {
	p := &Project{baseline: req.Baseline, jdk: jdk, sources: map[string][]byte{}}
	var buildFiles []byte
	err := fs.WalkDir(os.DirFS(req.Baseline), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || isTest(name) || !isSource(name) && !buildFile().MatchString(name) {
			return err
		}
		text, err := os.ReadFile(filepath.Join(req.Baseline, name))
		if !isSource(name) {
			buildFiles = append(buildFiles, text...)
		} else if rootOf(name, text) != "" {
			p.sources[name] = text
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	p.choose(req.Workspace, req.Changes, isTest)
	if req.Reference != nil {
		p.choose(req.Reference.Dir, req.Reference.Changes, isTest)
	}
	p.jars = findJars(os.Getenv(sdk.VarDependencies), req.Baseline, p.sources, buildFiles)
	return p, nil
}

func isSource(name string) bool {
	return path.Ext(name) == ".java" && path.Base(name) != "module-info.java" &&
		!strings.Contains("/"+name, "/src/main/resources/")
}

// rootOf gives the source folder of a file, or "" if the file is not in its package's folder.
func rootOf(name string, text []byte) string {
	folder := ""
	if m := packageLine().FindSubmatch(text); m != nil {
		folder = "/" + strings.ReplaceAll(string(m[1]), ".", "/")
	}
	if root, fits := strings.CutSuffix("./"+path.Dir(name), folder); fits {
		return path.Clean(root)
	}
	return ""
}

func (p *Project) choose(dir string, changes []sdk.Change, isTest func(string) bool) {
	for _, c := range changes {
		if !isSource(c.Path) || isTest(c.Path) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, c.Path))
		if err != nil {
			text = p.sources[c.Path]
		}
		if root := rootOf(c.Path, text); root != "" {
			p.roots = append(p.roots, root)
		}
		for name, text := range p.sources {
			// Code that is shipped for tests often needs jars that the setup did not leave.
			if !java.IsTest(name) && bytes.Contains(text, []byte(strings.TrimSuffix(path.Base(c.Path), ".java"))) {
				p.users = append(p.users, name)
			}
		}
	}
}

// Tree is one compiled version.
type Tree struct {
	classPath []string
	// classes has the class files of each source.
	classes    map[string][]string
	recompiled []string
}

// ClassFiles has none for a test.
func (t *Tree) ClassFiles(source string) []string { return t.classes[source] }

// ClassPath is the same for all sources.
func (t *Tree) ClassPath(string) []string { return t.classPath }

// Recompiled lists the sources whose classes are not the baseline's.
func (t *Tree) Recompiled() []string { return t.recompiled }

// Compile compiles the baseline with some changes, whose files are in dir. base is nil for the baseline itself.
func (p *Project) Compile(
	ctx context.Context, base *Tree, dir string, changes []sdk.Change, out string,
) (*Tree, error) {
	texts, err := p.texts(dir, changes)
	staged, classes := filepath.Join(out, "src"), filepath.Join(out, "classes")
	encoding, byClass, roots := "UTF-8", map[string]string{}, []string{}
	var files []string
	for name, text := range texts {
		root, file := rootOf(name, text), filepath.Join(staged, name)
		if !slices.Contains(p.roots, root) && !slices.Contains(p.users, name) {
			roots = append(roots, filepath.Join(p.baseline, root))
			continue
		} else if !utf8.Valid(text) {
			encoding = "ISO-8859-1"
		}
		files = append(files, file)
		folder := path.Dir(strings.TrimPrefix(name, root+"/"))
		byClass[path.Join(folder, strings.TrimSuffix(path.Base(name), ".java"))] = name
		for _, m := range topLevel().FindAllSubmatch(text, -1) {
			class := path.Join(folder, string(m[1]))
			byClass[class] = cmp.Or(byClass[class], name)
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, text, 0o644))
	}
	if err = errors.Join(err, os.MkdirAll(classes, 0o755)); err != nil {
		return nil, err
	}
	slices.Sort(files)
	roots = append(slices.Compact(slices.Sorted(slices.Values(roots))), classes)
	if err := p.javac(ctx, out, files, "-g", "-proc:none", "-nowarn", "-Xprefer:source", "-encoding", encoding,
		"-sourcepath", strings.Join(roots, ":"), "-classpath", strings.Join(append(slices.Clone(p.jars), classes), ":"),
		"-d", classes); err != nil {
		return nil, err
	}
	t := &Tree{classPath: []string{classes}, classes: map[string][]string{}}
	for _, root := range p.roots {
		t.classPath = append(t.classPath, filepath.Join(p.baseline, root, "../resources"))
	}
	t.classPath = append(t.classPath, p.jars[:min(len(p.jars), maxJars)]...)
	return t, t.index(classes, byClass, base)
}

func (p *Project) texts(dir string, changes []sdk.Change) (map[string][]byte, error) {
	texts := maps.Clone(p.sources)
	for _, c := range changes {
		delete(texts, c.Path)
		if c.Status == sdk.Deleted || !isSource(c.Path) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, c.Path))
		if err != nil {
			return nil, err
		} else if slices.Contains(p.roots, rootOf(c.Path, text)) {
			texts[c.Path] = text
		}
	}
	return texts, nil
}

func (p *Project) javac(ctx context.Context, out string, files []string, options ...string) error {
	if len(files) == 0 {
		return nil
	}
	var list strings.Builder
	for _, word := range append(options, files...) {
		list.WriteString(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(word) + "\"\n")
	}
	arguments := filepath.Join(out, "arguments")
	if err := os.WriteFile(arguments, []byte(list.String()), 0o644); err != nil {
		return err
	}
	printed, err := exec.CommandContext(ctx, filepath.Join(p.jdk, "bin/javac"),
		"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "@"+arguments).CombinedOutput()
	if first := complaint().Find(printed); err != nil && first != nil {
		return fmt.Errorf("javac alone, without the build, says %s",
			strings.NewReplacer(out+"/src/", "", p.baseline+"/", "").Replace(string(first)))
	}
	return err
}

// index finds the source of each class, and the sources whose classes differ from the base's.
func (t *Tree) index(dir string, sources map[string]string, base *Tree) error {
	return filepath.WalkDir(dir, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".class" {
			return err
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(file, dir+"/")
		source := sourceOf(name, sources)
		if source == "" && base != nil {
			if old, _ := os.ReadFile(filepath.Join(base.classPath[0], name)); old != nil && !bytes.Equal(old, data) {
				return fmt.Errorf("%s differs, and its source is not among those that were read", name)
			}
		}
		if source == "" {
			return nil
		}
		t.classes[source] = append(t.classes[source], file)
		if base != nil && !slices.Contains(t.recompiled, source) {
			if old, _ := os.ReadFile(filepath.Join(base.classPath[0], name)); !bytes.Equal(old, data) {
				t.recompiled = append(t.recompiled, source)
			}
		}
		return nil
	})
}

// sourceOf finds a class file's source, from those of the top-level classes.
func sourceOf(file string, sources map[string]string) string {
	class := strings.TrimSuffix(file, ".class")
	for sources[class] == "" && strings.Contains(class, "$") {
		class = class[:strings.LastIndex(class, "$")]
	}
	return sources[class]
}
