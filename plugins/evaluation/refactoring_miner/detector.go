package refactoringminer

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
)

// The limits of one patch. SWE-Refactor's largest file has 390 KB.
const (
	maxFiles     = 2000
	maxBytes     = 48 << 20
	detectorTime = 10 * time.Minute
)

//go:embed Detect.java
var driver []byte

// sources are both versions of the changed files, by path. The driver relies on the order.
type sources struct {
	Before map[string]string `json:"before"`
	After  map[string]string `json:"after"`
}

// readSources reads every changed Java file. Its error wraps [lang.ErrLimit]
// if the patch is too large to judge.
func readSources(change *lang.Change) (sources, error) {
	s := sources{map[string]string{}, map[string]string{}}
	files, size := 0, 0
	for _, f := range change.In(java.Language{}) {
		for tree, texts := range map[*lang.Tree]map[string]string{change.Before: s.Before, change.After: s.After} {
			text, err := java.Text(tree, f.Path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return s, err
			}
			texts[f.Path] = string(text)
			size += len(text)
		}
		files++
		if files > maxFiles || size > maxBytes {
			return s, fmt.Errorf("the patch is %w: more than %d Java files, or %d MiB of them", lang.ErrLimit,
				maxFiles, maxBytes>>20)
		}
	}
	return s, nil
}

type location struct {
	Role      string `json:"role"`
	Element   string `json:"element,omitempty"`
	File      string `json:"file"`
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`
}

func (l location) place() lang.Place {
	return lang.Place{File: l.File, Name: l.Element, Line: l.StartLine, EndLine: l.EndLine}
}

// detection is a refactoring as the detector reports it, and as it is kept.
type detection struct {
	Type        string `json:"type"`
	Description string `json:"description"`
	// Pure is nil for a type that the purity checker does not cover.
	Pure   *bool      `json:"pure"`
	Purity string     `json:"purity,omitempty"`
	Left   []location `json:"left,omitempty"`
	Right  []location `json:"right,omitempty"`
}

// refactoring has no From for a type that does not start from a method.
// Add Parameter, for one, names it as context only.
func (d *detection) refactoring() lang.Refactoring {
	r := lang.Refactoring{Type: d.Type}
	role := types[d.Type].role
	if d.Type == lang.RenameMethod || d.Type == lang.PullUpMethod || d.Type == lang.PushDownMethod {
		role = roleOriginal
	}
	if role != "" {
		r.From = d.before(role)
	}
	if len(d.Right) > 0 {
		r.To = d.Right[0].place()
	}
	return r
}

// before returns the place in the baseline that has a role, or else none.
func (d *detection) before(role string) lang.Place {
	for _, l := range d.Left {
		if l.Role == role {
			return l.place()
		}
	}
	return lang.Place{}
}

// report is the driver's answer.
type report struct {
	Failure    string      `json:"failure"`
	Detections []detection `json:"detections"`
	// SyntaxErrors has the first error of each file that the patch broke.
	SyntaxErrors map[string]string `json:"syntaxErrors"`
	// Ignored lists sound files that the detector left out.
	Ignored []string `json:"ignored"`
}

// detector is an installed RefactoringMiner.
type detector struct{ java, lib, classes, version string }

var minerJar = regexp.MustCompile(`(?i)refactoring-?miner-(\d.*)\.jar$`)

func findDetector(tools map[string]string) (detector, error) {
	d := detector{
		java: filepath.Join(tools["jdk"], "bin", "java"), lib: filepath.Join(tools["refactoring-miner"], "lib"),
		classes: filepath.Join(tools["refactoring-miner"], "classes", fmt.Sprintf("%.6x", sha256.Sum256(driver))),
	}
	jars, _ := os.ReadDir(d.lib) // the error below says it better
	for _, jar := range jars {
		if m := minerJar.FindStringSubmatch(jar.Name()); m != nil {
			d.version = m[1]
			return d, nil
		}
	}
	return d, errors.New("there is no lib/RefactoringMiner-VERSION.jar; ASSAY_REFACTORING_MINER must be the folder " +
		"of an unpacked release")
}

// detect runs the detector. If it fails while the patch has broken files, it
// gets a second try without them; only a failure on sound code is an error.
func (d detector) detect(ctx context.Context, s sources, log io.Writer) (report, error) {
	if len(s.Before)+len(s.After) == 0 {
		return report{}, nil
	}
	r, err := d.run(ctx, s, log)
	if broken := r.SyntaxErrors; err == nil && r.Failure != "" && len(broken) > 0 {
		for file := range broken {
			delete(s.Before, file)
			delete(s.After, file)
		}
		r, err = d.run(ctx, s, log)
		r.SyntaxErrors = broken
	}
	if err == nil && r.Failure != "" {
		err = errors.New(r.Failure)
	}
	if err != nil {
		return r, fmt.Errorf("RefactoringMiner %s failed: %w", d.version, err)
	}
	return r, nil
}

func (d detector) run(ctx context.Context, s sources, log io.Writer) (report, error) {
	dir, err := os.MkdirTemp("", "refactoring-miner-")
	if err != nil {
		return report{}, err
	}
	defer os.RemoveAll(dir)
	input, err := json.Marshal(s)
	if err != nil {
		return report{}, err
	}
	program, classPath := "Detect", d.classes+":"+filepath.Join(d.lib, "*")
	// A user's own copy has no compiled driver, so the JVM compiles it on each run.
	if _, err := os.Stat(d.classes); err != nil {
		program, classPath = filepath.Join(dir, "Detect.java"), filepath.Join(d.lib, "*")
		if err := os.WriteFile(program, driver, 0o644); err != nil {
			return report{}, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, detectorTime, fmt.Errorf("no answer within %s", detectorTime))
	defer cancel()
	// A run is too short for the optimising compiler or a parallel collector to pay.
	cmd := exec.CommandContext(ctx, d.java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-Xms256m", "-Xmx3g", "-Xss16m", "-classpath", classPath, program)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), log
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return report{}, context.Cause(ctx)
	} else if err != nil {
		return report{}, fmt.Errorf("%w; the stage's log has its output", err)
	}
	var r report
	if err := json.Unmarshal(output, &r); err != nil {
		return r, fmt.Errorf("read its answer %.120q: %w", output, err)
	}
	return r, nil
}
