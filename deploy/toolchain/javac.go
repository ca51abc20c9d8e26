package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// ClassFolder is where, in a tool's prefix, [Store.Compile] puts the classes of a source.
func ClassFolder(source []byte) string { return filepath.Join("classes", shortDigest(string(source))) }

// Compile compiles one Java file against a Maven tool's lib, unless that has been done. None of its code runs.
func (s Store) Compile(ctx context.Context, tool Tool, name string, source []byte, progress func(string)) error {
	final := filepath.Join(tool.Dir, ClassFolder(source))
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
	file, classes := filepath.Join(staging, filepath.Base(name)), filepath.Join(staging, "classes")
	if err := os.WriteFile(file, source, 0o644); err != nil {
		return err
	}
	if err := run(ctx, nil, filepath.Join(jdk.Dir, "lib/jvm/bin/javac"), "-J-XX:TieredStopAtLevel=1",
		"-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8", "-classpath", filepath.Join(tool.Dir, "lib", "*"),
		"-d", classes, file); err != nil {
		return fmt.Errorf("compile %s for %s: %w", name, tool.Name, err)
	}
	// Another process may have been faster.
	if err := os.Rename(classes, final); err != nil && !os.IsExist(err) {
		return err
	}
	return nil
}
