package copies

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"assay/plugins/lazy"
)

const shellWorkspace = `"${` + workspaceVariable + `:-` + workspace + `}"/`

// goProgram builds the workspace's command at each start. Go's cache makes that
// quick, and the rename lets several start at once.
const goProgram = `#!/bin/sh
out=${TMPDIR:-/tmp}/assay-built/%s
mkdir -p "${out%%/*}" && (cd %s && env %s -o "$out.$$" .) && mv -f "$out.$$" "$out" || exit 126
exec "$out" "$@"
`

// redirectProgram replaces a command that was built or copied from the project's
// files by one that runs the workspace's.
func (r *redirection) redirectProgram(name string) {
	if path.Base(path.Dir(name)) != "bin" {
		return
	}
	if info, err := buildinfo.ReadFile(filepath.Join(r.root.Name(), name)); err == nil {
		m, ours := r.declared(goModule, info.Main.Path)
		dir := path.Join(m.dir, strings.TrimPrefix(info.Path, info.Main.Path))
		if !ours || !r.tracked[dir] {
			return
		}
		build := []string{"go", "build", "-buildvcs=false"}
		for _, s := range info.Settings {
			if s.Key == "-tags" || s.Key == "-ldflags" {
				build = append(build, s.Key+"="+s.Value)
			}
		}
		r.write(name, fmt.Appendf(nil, goProgram, shellquote.Join(path.Base(name)),
			shellWorkspace+shellquote.Join(dir), shellquote.Join(build...)), 0o755)
		return
	}
	// An installer rewrites a script's first line, to name its own interpreter.
	first, body, _ := bytes.Cut(read(r.fsys, name), []byte("\n"))
	interpreter, isScript := bytes.CutPrefix(first, []byte("#!"))
	if trampoline := longShebang().FindSubmatch(body); trampoline != nil {
		interpreter, body = trampoline[1], body[len(trampoline[0]):]
	} else if python, found := bytes.CutPrefix(interpreter, []byte(r.root.Name())); found {
		interpreter = []byte(shellquote.Join(r.root.Name()) + string(python)) // its path may have a space
	}
	for _, source := range r.paths {
		if stem := path.Base(source); isScript &&
			(stem == path.Base(name) || strings.TrimSuffix(stem, path.Ext(stem)) == path.Base(name)) {
			if _, ours, _ := bytes.Cut(read(r.files, source), []byte("\n")); len(ours) > 0 && bytes.Equal(ours, body) {
				r.write(name, fmt.Appendf(nil, "#!/bin/sh\nexec %s %s \"$@\"\n", interpreter,
					shellWorkspace+shellquote.Join(source)), 0o755)
				return
			}
		}
	}
}

// longShebang is how pip names an interpreter whose path does not fit a first line.
var longShebang = lazy.Regexp(`^'''exec' (.*) "\$0" "\$@"\n' '''\n`)

const pointerComment = "leads to the workspace"

// redirectJar empties a jar that "mvn install" made of one of the project's
// modules, and has it name the module's classes in the workspace.
func (r *redirection) redirectJar(name string) {
	if path.Ext(name) != ".jar" || len(r.classes) == 0 {
		return
	}
	jar, err := zip.OpenReader(filepath.Join(r.root.Name(), name))
	if err != nil {
		return
	}
	defer jar.Close()
	if jar.Comment == pointerComment {
		r.MavenModules = true
		return
	}
	// A plugin must be a jar before the build starts, and a downloaded release is not the workspace's code.
	downloaded := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(path.Base(name)) + `>.+=`)
	if has(jar, "META-INF/maven/plugin.xml") ||
		downloaded.Match(read(r.fsys, path.Join(path.Dir(name), "_remote.repositories"))) {
		return
	}
	poms := slices.DeleteFunc(slices.Clone(jar.File), func(f *zip.File) bool {
		return !strings.HasPrefix(f.Name, "META-INF/maven/") || path.Base(f.Name) != "pom.xml"
	})
	// A jar with several has other libraries packed into it.
	if len(poms) != 1 || len(r.relocations(jar.File)) == 0 {
		return
	}
	pom := read(jar, poms[0].Name)
	for _, source := range r.paths {
		if path.Base(source) == "pom.xml" && bytes.Equal(read(r.files, source), pom) {
			classes := "target/classes"
			if strings.HasSuffix(name, "-tests.jar") {
				classes = "target/test-classes"
			}
			pointer, err := pointerJar(read(jar, manifestEntry), path.Join(workspace, path.Dir(source), classes))
			r.fail(err)
			if err == nil {
				r.write(name, pointer, 0o644)
			}
			r.MavenModules = true
			return
		}
	}
}

const manifestEntry = "META-INF/MANIFEST.MF"

var mainClass = lazy.Regexp(`(?m)^Main-Class: .*\n( .*\n)*`)

func pointerJar(manifest []byte, classes string) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	entry, err := w.Create(manifestEntry)
	if err != nil {
		return nil, err
	}
	// A manifest's lines are at most 72 bytes long, and go on after a space.
	line := slices.Collect(slices.Chunk([]byte("Class-Path: "+strings.ReplaceAll(classes, " ", "%20")+"/"), 70))
	if _, err := fmt.Fprintf(entry, "Manifest-Version: 1.0\n%s%s\n", mainClass().Find(manifest),
		bytes.Join(line, []byte("\n "))); err != nil {
		return nil, err
	}
	if err := w.SetComment(pointerComment); err != nil {
		return nil, err
	}
	err = w.Close()
	return out.Bytes(), err
}
