package library

import (
	"archive/zip"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
)

// javac compiles a repository's untouched sources with its environment's JDK and
// jars, to stand in for a release of it that a build tool needs.
type javac struct {
	*Library
	snapshot *workspace.Snapshot
	tools    []toolchain.Tool
	progress Progress
	// compiled has the classes by the list of sources.
	compiled map[string][][]byte
}

// javacScript asks for Java 8's format first, which every tool can read.
const javacScript = `try() {
  javac -nowarn -proc:none -implicit:none -d "$1" -sourcepath "$1" -encoding "$2" $3 "@$1/../arguments"
}
for encoding in UTF-8 ISO-8859-1; do
  for level in '-source 8 -target 8' ''; do
    try "$1" $encoding "$level" && exit
    status=$?
    [ $status -le 128 ] || exit $status
  done
done
exit 1`

func (j *javac) compile(ctx context.Context, sources []string, release []byte) ([][]byte, error) {
	key := strings.Join(sources, "\n")
	if classes, ok := j.compiled[key]; ok || len(sources) == 0 {
		return classes, nil
	}
	j.progress("compiling the project, to stand in for a release of it that the agent could read")
	box, err := j.Runtime.NewBox()
	if err != nil {
		return nil, err
	}
	defer box.Close()
	box.UseTools(j.tools)
	tree := box.Mount(j.snapshot.Files(), "/workspace")
	dir, seen, err := box.NewDir("/assay/javac")
	if err != nil {
		return nil, err
	}
	arguments := []string{
		"-classpath", strconv.Quote(strings.Join(append([]string{seen + "/release.jar"}, j.jars()...), ":")),
	}
	for _, name := range sources {
		arguments = append(arguments, strconv.Quote(name))
	}
	if err := errors.Join(os.WriteFile(dir+"/arguments", []byte(strings.Join(arguments, "\n")), 0o644),
		os.WriteFile(dir+"/release.jar", release, 0o644)); err != nil {
		return nil, err
	}
	exit, err := box.Run(ctx, sandbox.Command{
		Argv: []string{"sh", "-c", `mkdir "$1"; ` + javacScript, "sh", seen + "/classes"}, Dir: tree,
	})
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return nil, err
	} else if exit.Code > 128 {
		return nil, tryAgain(errors.New("a signal ended the compiler"))
	}
	var classes [][]byte
	if exit.Code == 0 {
		err = filepath.WalkDir(dir+"/classes", func(path string, d fs.DirEntry, err error) error {
			if err == nil && d.Type().IsRegular() {
				var data []byte
				data, err = os.ReadFile(path)
				classes = append(classes, data)
			}
			return err
		})
	}
	j.compiled[key] = classes
	return classes, err
}

// jars lists those of the environment, as a sandbox sees them. Later versions tend to come first.
func (j *javac) jars() (all []string) {
	for _, t := range j.tools {
		var jars []string
		//nolint:errcheck // then the sources may not compile
		fs.WalkDir(os.DirFS(t.Dir), ".", func(name string, d fs.DirEntry, err error) error {
			// An empty or broken jar would stop the compiler.
			if err == nil && d.Type().IsRegular() && strings.HasSuffix(name, ".jar") && !strings.Contains(name, ":") {
				if jar, err := zip.OpenReader(filepath.Join(t.Dir, name)); err == nil {
					jars = append(jars, t.Target+"/"+name)
					jar.Close()
				}
			}
			return nil
		})
		slices.Reverse(jars)
		all = append(all, jars...)
	}
	return all
}
