package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/artifacts/result"
)

// Fit turns a patch that was made elsewhere into the exact change that it means.
// It takes what SWE-bench's harness takes with git apply and then GNU patch: a
// hunk at another line, and context that is stale or missing. The error may wrap
// [ErrBadPatch] or [ErrTooLarge]. scratch is a folder to work in.
//
// It finds the hunks itself, since those programs do not tell when they guess.
// Git still applies the outcome, and so checks every path and mode.
func (s *Snapshot) Fit(
	ctx context.Context, submitted []byte, scratch string, maxBytes int64,
) ([]byte, result.Applied, error) {
	f := &fitter{
		snapshot: s, left: maxBytes, edited: map[string][]string{},
		Applied: result.Applied{How: result.AppliedExact, Notes: []string{}},
	}
	patch := Repair(submitted)
	switch {
	case len(patch) == 0:
		return nil, f.Applied, nil
	case int64(len(patch)) > maxBytes:
		return nil, f.Applied, tooLarge(maxBytes)
	case !bytes.Equal(patch, submitted):
		f.note(result.AppliedRepaired, "The patch's byte order mark, line ends or last lines were repaired.")
	}
	sections, err := parsePatch(string(patch))
	if err = cmp.Or(scanPatch(patch).err(), err); err != nil {
		return nil, f.Applied, err
	}
	for _, sec := range sections {
		if err := f.rewrite(sec); errors.Is(err, ErrTooLarge) {
			return nil, f.Applied, tooLarge(maxBytes)
		} else if err != nil {
			return nil, f.Applied, err
		}
	}
	// The rewritten patch has each file twice, so it may be over the limit where the change is not. The evaluator
	// checks the change against the limit.
	exact, err := s.effectiveDiff(ctx, f.out.Bytes(), scratch, max(maxBytes, int64(f.out.Len())))
	if err != nil || f.How == result.AppliedOffset || f.How == result.AppliedFuzz {
		return exact, f.Applied, err
	}
	if asGiven, err := s.effectiveDiff(ctx, patch, scratch, maxBytes); err == nil && bytes.Equal(asGiven, exact) {
		return patch, f.Applied, nil
	} else if err != nil && !errors.Is(err, ErrBadPatch) {
		return nil, f.Applied, err
	}
	f.note(result.AppliedRepaired, "The patch was not in a form that git reads.")
	return exact, f.Applied, nil
}

// effectiveDiff applies a patch, and returns the difference that it makes.
func (s *Snapshot) effectiveDiff(ctx context.Context, patch []byte, scratch string, maxBytes int64) ([]byte, error) {
	dir, err := os.MkdirTemp(scratch, "fit-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "patch")
	if err := os.WriteFile(file, patch, 0o600); err != nil {
		return nil, err
	}
	p, err := s.Apply(ctx, file, dir, maxBytes)
	if err != nil || len(p.Changes) == 0 {
		return nil, err
	}
	var change bytes.Buffer
	err = p.git.diff(ctx, &change, p.before, p.after)
	return change.Bytes(), err
}

// fitter writes a patch anew with one hunk for each whole file, which git can put nowhere else.
type fitter struct {
	result.Applied
	locator
	snapshot *Snapshot
	out      bytes.Buffer
	// edited has the lines of the files that earlier sections wrote.
	edited map[string][]string
	// left is the bytes that may still be read.
	left int64
}

func (f *fitter) note(how, format string, args ...any) {
	order := []string{result.AppliedExact, result.AppliedRepaired, result.AppliedOffset, result.AppliedFuzz}
	if slices.Index(order, how) > slices.Index(order, f.How) {
		f.How = how
	}
	if len(f.Notes) < maxListed {
		f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
	}
}

func (f *fitter) exists(name string) bool {
	_, tracked := f.snapshot.blobs[name]
	_, edited := f.edited[name]
	return tracked || edited
}

// read returns a file's lines. As in git, a rename or a copy starts from the file as the snapshot has it.
func (f *fitter) read(name string, moved bool) (lines []string, err error) {
	old, tracked := f.snapshot.blobs[name]
	if lines, edited := f.edited[name]; edited && (!moved || !tracked) {
		return lines, nil
	} else if !tracked {
		return nil, fmt.Errorf("%w: %.200q does not exist", ErrBadPatch, name)
	} else if old.size > f.left {
		return nil, ErrTooLarge
	}
	full := filepath.Join(f.snapshot.Files(), name)
	if old.mode == modeSymlink {
		target, err := os.Readlink(full)
		return slices.Collect(strings.Lines(target)), err
	}
	in, err := openNoAtime(full)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := io.ReadAll(in)
	return slices.Collect(strings.Lines(string(data))), err
}

// paths returns the files that a section reads and writes. The first is empty for a new file, the second for a deleted
// one.
func (f *fitter) paths(sec *section) (from, to string) {
	from = cmp.Or(sec.name("rename from"), sec.name("copy from"))
	to = cmp.Or(sec.name("rename to"), sec.name("copy to"))
	if from != "" && to != "" {
		return from, to
	}
	// Both programs are told to drop a path's first name, the a/ or b/.
	inside := func(header string) string {
		name := sec.name(header)
		return path.Clean(strings.TrimLeft(name[strings.IndexByte(name, '/')+1:], "/"))
	}
	from, to = inside("---"), inside("+++")
	onlyAdds := !slices.ContainsFunc(sec.hunks, func(h hunk) bool { return len(h.lead)+len(h.old)+len(h.trail) > 0 })
	switch {
	case sec.absent("+++") || sec.headers["deleted file mode"] != "":
		return from, ""
	case sec.absent("---") || sec.headers["new file mode"] != "" || (onlyAdds && !f.exists(from) && !f.exists(to)):
		return "", to
	case f.exists(to):
		return to, to
	}
	return from, from
}

func (f *fitter) rewrite(sec *section) (err error) {
	from, to := f.paths(sec)
	moved := from != "" && to != "" && from != to
	var before []string
	if from != "" && (moved || len(sec.hunks) > 0) {
		before, err = f.read(from, moved)
	}
	if len(sec.hunks) == 0 {
		if moved && err == nil {
			f.edited[to], f.left = before, f.left-f.snapshot.blobs[from].size
		}
		f.out.WriteString(sec.text.String())
		return nil
	} else if err != nil {
		return err
	}
	after, err := f.applyHunks(cmp.Or(from, to), before, sec.hunks)
	if err != nil {
		return err
	}
	if to != "" {
		f.edited[to] = after
	}
	f.writeHeaders(sec, from, to)
	if len(before)+len(after) > 0 {
		fmt.Fprintf(&f.out, "@@ -%d,%d +%d,%d @@\n", min(1, len(before)), len(before), min(1, len(after)), len(after))
	}
	for i, line := range slices.Concat(before, after) {
		sign := "+"
		if i < len(before) {
			sign, f.left = "-", f.left-int64(len(line))
		}
		f.out.WriteString(sign + line)
		if !strings.HasSuffix(line, "\n") {
			f.out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	if f.left < 0 {
		return ErrTooLarge
	}
	return nil
}

func (f *fitter) writeHeaders(sec *section, from, to string) {
	minus, plus := quote("a/"+cmp.Or(from, to)), quote("b/"+cmp.Or(to, from))
	fmt.Fprintf(&f.out, "diff --git %s %s\n", minus, plus)
	switch {
	case from == "":
		minus = "/dev/null"
		fmt.Fprintf(&f.out, "new file mode %s\n", cmp.Or(sec.headers["new file mode"], modeFile))
	case to == "":
		plus = "/dev/null"
		fmt.Fprintf(&f.out, "deleted file mode %s\n",
			cmp.Or(sec.headers["deleted file mode"], f.snapshot.blobs[from].mode, modeFile))
	default:
		for _, header := range []string{"old mode", "new mode", "rename from", "rename to", "copy from", "copy to"} {
			if value := sec.headers[header]; value != "" {
				fmt.Fprintln(&f.out, header, value)
			}
		}
	}
	fmt.Fprintf(&f.out, "--- %s\n+++ %s\n", minus, plus)
}

func (f *fitter) applyHunks(name string, file []string, hunks []hunk) (after []string, err error) {
	type edit struct {
		hunk
		number, at int
	}
	var edits []edit
	drift := 0
	for i, h := range hunks {
		p, err := f.locate(file, h, drift)
		if err != nil {
			return nil, fmt.Errorf("%w: hunk %d of %.200q %w", ErrBadPatch, i+1, name, err)
		}
		edits, drift = append(edits, edit{h, i + 1, p.at}), p.at-len(h.lead)-h.start
		how, needed := result.AppliedOffset, []string(nil)
		if drift != 0 {
			needed = append(needed, fmt.Sprintf("an offset of %+d", drift))
		}
		if p.fuzz > 0 {
			how, needed = result.AppliedFuzz, append(needed, fmt.Sprint("fuzz ", p.fuzz))
		}
		if len(h.trail) == 0 && p.at+len(h.old) < len(file) {
			how, needed = result.AppliedFuzz, append(needed, "no trailing context")
		}
		if needed != nil {
			f.note(how, "Hunk %d of %.200q applied at line %d, with %s.", i+1, name, p.at+1,
				strings.Join(needed, " and "))
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.at - b.at })
	next := 0
	for i, e := range edits {
		if i > 0 && (e.at < next || e.at == edits[i-1].at) {
			return nil, fmt.Errorf("%w: hunks %d and %d of %.200q change the same lines", ErrBadPatch,
				edits[i-1].number, e.number, name)
		}
		after, next = append(append(after, file[next:e.at]...), e.new...), e.at+len(e.old)
	}
	after = append(after, file[next:]...)
	// A line that was the last may have others after it now.
	for i := range max(0, len(after)-1) {
		if !strings.HasSuffix(after[i], "\n") {
			after[i] += "\n"
		}
	}
	return after, nil
}
