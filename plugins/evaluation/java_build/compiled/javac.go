package compiled

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lazy"
)

var (
	complaint  = lazy.Regexp(`(?m)^(?:\S.*\.java:\d+: )?error: .*`)
	pathOption = lazy.Regexp(`^(-classpath|-cp|--class-path|--module-path|-processorpath|--processor-(module-)?path)$`)
)

// declared returns the name that follows a keyword in a source, or "".
func declared(text []byte, keyword string) string {
	found := false
	for token := range (java.Language{}).Tokens(string(text)) {
		if found {
			return token.Text
		}
		found = token.Text == keyword
	}
	return ""
}

// packageOf returns the folder of a source's package, which is "." for the unnamed one.
func packageOf(text []byte) string {
	return path.Clean(strings.ReplaceAll(declared(text, "package"), ".", "/"))
}

// paths returns the entries of the unit's class path and module path.
func (u *unit) paths() []string { return append(u.option("--module-path"), u.ClassPath...) }

// option returns the entries of an option that takes a path.
func (u *unit) option(name string) []string {
	if i := slices.Index(u.Arguments, name); i >= 0 && i+1 < len(u.Arguments) {
		return strings.FieldsFunc(u.Arguments[i+1], func(r rune) bool { return r == ':' })
	}
	return nil
}

// javac compiles some sources against the tree's classes, and returns what belongs in the unit's output folder.
func (t *Tree) javac(
	ctx context.Context,
	u *unit,
	sources []string,
) (files map[string][]byte, generated bool, err error) {
	if len(sources) == 0 {
		return nil, false, nil
	}
	scratch, err := os.MkdirTemp("", "assay-javac-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(scratch)
	staged, classes, made := filepath.Join(
		scratch,
		"src",
	), filepath.Join(
		scratch,
		"classes",
	), filepath.Join(
		scratch,
		"made",
	)
	arguments, err := t.options(u, staged)
	arguments = append(arguments, "-g", "-implicit:none", "-d", classes, "-s", made)
	err = errors.Join(err, os.Mkdir(classes, 0o755), os.Mkdir(made, 0o755))
	for _, source := range sources {
		text, unread := t.read(source)
		file := filepath.Join(staged, source)
		err = errors.Join(err, unread, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, text, 0o644))
		arguments = append(arguments, file)
	}
	words := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "@" + filepath.Join(scratch, "arguments")}
	var list strings.Builder
	for _, a := range arguments {
		if strings.HasPrefix(a, "-J") || strings.HasPrefix(a, "@") {
			words = append(words, a) // a file of arguments cannot hold these
		} else {
			list.WriteString(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(a) + "\"\n")
		}
	}
	if err = errors.Join(err, os.WriteFile(words[2][1:], []byte(list.String()), 0o644)); err != nil {
		return nil, false, err
	}
	cmd := exec.CommandContext(ctx, "javac", words...)
	cmd.Dir = t.baseline
	printed, err := cmd.CombinedOutput()
	output := strings.ReplaceAll(string(printed), staged+"/", "")
	if complaints := complaint().FindAllString(output, -1); cmd.ProcessState.ExitCode() == 1 && complaints != nil {
		return nil, false, newCompileError(complaints, output)
	} else if err != nil {
		return nil, false, fmt.Errorf("javac: %w: %.400s", errors.Join(err, context.Cause(ctx)), output)
	}

	entries, _ := os.ReadDir(made) // it was made above
	files, generated = map[string][]byte{}, len(entries) > 0
	err = fs.WalkDir(os.DirFS(classes), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			generated = generated || path.Ext(name) != ".class"
			files[name], err = os.ReadFile(filepath.Join(classes, name))
		}
		return err
	})
	return files, generated, err
}

// options are those of the recorded call, for sources that lie under staged, and the unit's other classes.
func (t *Tree) options(u *unit, staged string) (options []string, err error) {
	located := func(entries ...string) string {
		for i := range entries {
			var failed error
			entries[i], failed = t.Locate(entries[i])
			err = errors.Join(err, failed)
		}
		return strings.Join(entries, ":")
	}
	module := ""
	for _, source := range u.Sources {
		if path.Base(source) == "module-info.java" {
			text, unread := t.read(source)
			module, err = declared(text, "module"), errors.Join(err, unread)
		}
	}
	if u.Compiler != "javac" {
		return nil, fmt.Errorf("the build's compiler is %s", u.Compiler)
	}
	modular := module != ""
	for i := 0; i < len(u.Arguments); i++ {
		switch a := u.Arguments[i]; {
		case a == "-d", a == "-s", a == "-sourcepath", a == "--module-version", a == "--module-path" && module != "":
			i++
		case strings.HasSuffix(a, ".java") && filepath.IsAbs(a), strings.HasPrefix(a, "-g:"):
		case pathOption().MatchString(a):
			options = append(options, a, located(u.option(a)...))
			i++
		case a == "--patch-module" && i+1 < len(u.Arguments):
			i++
			name, list, _ := strings.Cut(u.Arguments[i], "=")
			entries := filepath.SplitList(list)
			others := slices.DeleteFunc(slices.Clone(entries), func(e string) bool {
				return e == "" || slices.Contains(u.Roots, e)
			})
			if list = located(others...); slices.ContainsFunc(u.Roots, func(r string) bool {
				return slices.Contains(entries, r)
			}) {
				list, modular = strings.Trim(staged+":"+located(u.Output)+":"+list, ":"), true
			}
			if name != module {
				options = append(options, a, name+"="+list)
			}
		default:
			options = append(options, t.relocate(a, t.baseline))
		}
	}
	if module != "" {
		options = append(options, "--module-path", located(append(u.option("--module-path"), u.Output)...),
			"--patch-module", module+"="+staged)
	}
	if !modular {
		// An empty one. Without it, the compiler would look for sources on the class path.
		options = append(options, "-sourcepath", staged+"/../made")
	}
	return options, err
}
