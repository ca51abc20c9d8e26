package toolchain

import (
	"context"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Maven is the program that resolves the Maven artifacts of a [Spec].
var Maven = Spec{Name: "maven", Conda: []string{"maven=3.9.16", "openjdk=21.0.10"}}

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

type pom struct {
	XMLName      xml.Name `xml:"project"`
	ModelVersion string   `xml:"modelVersion"`
	coordinate
	Dependencies []coordinate `xml:"dependencies>dependency"`
}

type coordinate struct {
	Group    string `xml:"groupId"`
	Artifact string `xml:"artifactId"`
	Version  string `xml:"version"`
}

// installMaven puts the artifacts, and all that they need to run, into dir/lib.
// It returns the name and hash of each jar.
func (s Store) installMaven(ctx context.Context, artifacts []string, dir string) ([]string, error) {
	if len(artifacts) == 0 {
		return nil, nil
	}
	project := pom{ModelVersion: "4.0.0", coordinate: coordinate{"assay", "tool", "1"}}
	for _, artifact := range artifacts {
		parts := strings.Split(artifact, ":")
		if len(parts) != 3 {
			return nil, fmt.Errorf("%q is not of the form group:artifact:version", artifact)
		}
		project.Dependencies = append(project.Dependencies, coordinate{parts[0], parts[1], parts[2]})
	}
	maven, err := s.Lookup(Maven)
	if err != nil {
		return nil, err
	}
	// The repository outlives a failed try, so that the next one goes on from there.
	work := filepath.Join(s.Dir, ".cache", "maven")
	if err := os.MkdirAll(work, 0o755); err != nil {
		return nil, err
	}
	data, err := xml.Marshal(project)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), data, 0o644); err != nil {
		return nil, err
	}
	args, err := mavenCommand(maven, work)
	if err != nil {
		return nil, err
	}
	lib := filepath.Join(dir, "lib")
	args = append(args, copyDependencies, "-DincludeScope=runtime", "-Dmdep.prependGroupId=true",
		"-DoutputDirectory="+lib)
	if err := run(ctx, nil, filepath.Join(maven.Dir, "lib/jvm/bin/java"), args...); err != nil {
		return nil, fmt.Errorf("resolve %s with Maven: %w", strings.Join(artifacts, ", "), err)
	}
	return hashJars(lib)
}

// mavenCommand gives the JVM's arguments for running Maven on work/pom.xml. It
// does what the script mvn does, which breaks on a path with a space.
func mavenCommand(maven Tool, work string) ([]string, error) {
	args, err := JavaTrust(work)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(maven.Dir, "opt", "maven")
	// Java takes the home folder, and so .m2/settings.xml, from the user database.
	if dir, err := os.UserHomeDir(); err == nil {
		args = append(args, "-Duser.home="+dir)
	}
	// The user's options come after ours, and so win.
	args = append(args, strings.Fields(os.Getenv("MAVEN_OPTS"))...)
	args = append(args,
		"-XX:TieredStopAtLevel=1", "-classpath", filepath.Join(home, "boot", "*"),
		"-Dclassworlds.conf="+filepath.Join(home, "bin", "m2.conf"), "-Dmaven.home="+home,
		"-Dmaven.multiModuleProjectDirectory="+work, "org.codehaus.plexus.classworlds.launcher.Launcher")
	args = append(args, strings.Fields(os.Getenv("MAVEN_ARGS"))...)
	// Without --update-snapshots, Maven remembers a failed download for a day.
	return append(args, "--batch-mode", "--quiet", "--strict-checksums", "--update-snapshots",
		"--file", filepath.Join(work, "pom.xml"), "-Dmaven.repo.local="+filepath.Join(work, "repository")), nil
}

func hashJars(lib string) ([]string, error) {
	entries, err := os.ReadDir(lib)
	if err != nil {
		return nil, err
	}
	var jars []string
	for _, e := range entries {
		if !strings.HasSuffix(e.Name(), ".jar") {
			continue
		}
		hash := sha256.New()
		if err := copyFile(hash, filepath.Join(lib, e.Name()), "", 0); err != nil {
			return nil, err
		}
		jars = append(jars, fmt.Sprintf("lib/%s sha256:%x", e.Name(), hash.Sum(nil)))
	}
	return jars, nil
}
