package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// ClassFolder is where, in a tool's prefix, [Store.Compile] puts the classes of a source.
func ClassFolder(source []byte) string { return filepath.Join("classes", shortDigest(string(source))) }

// javaSources reads a Java file, or those in a folder, in the order of their names.
func javaSources(files fs.FS, name string) (names []string, texts [][]byte, err error) {
	err = fs.WalkDir(files, name, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".java" {
			return err
		}
		text, err := fs.ReadFile(files, file)
		names, texts = append(names, file), append(texts, text)
		return err
	})
	return names, texts, err
}

// Compile compiles a Java file, or a folder of them, against a Maven tool's lib, unless that has been done.
// A release of 0 is the compiler's own. None of the code runs.
func (s Store) Compile(
	ctx context.Context, tool Tool, files fs.FS, name string, release int, progress func(string),
) error {
	names, texts, err := javaSources(files, name)
	if err != nil {
		return err
	}
	final := filepath.Join(tool.Dir, ClassFolder(slices.Concat(texts...)))
	if _, err := os.Stat(final); err == nil {
		return nil
	}
	jdk, err := s.Ensure(ctx, Maven, progress)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(final), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(final), ".staging-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	classes := filepath.Join(staging, "classes")
	args := []string{
		"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8",
		"-classpath", filepath.Join(tool.Dir, "lib", "*"), "-d", classes,
	}
	if release > 0 {
		args = append(args, "--release", strconv.Itoa(release))
	}
	for i, one := range names {
		file := filepath.Join(staging, "src", one)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, texts[i], 0o644)); err != nil {
			return err
		}
		args = append(args, file)
	}
	if err := run(ctx, nil, filepath.Join(jdk.Dir, "lib/jvm/bin/javac"), args...); err != nil {
		return fmt.Errorf("compile %s for %s: %w", name, tool.Name, err)
	}
	// Another process may have been faster.
	if err := os.Rename(classes, final); err != nil && !os.IsExist(err) {
		return err
	}
	return nil
}
