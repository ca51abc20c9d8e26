package testedits

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

const maxListed = 100

// Edit is what a patch did to one test, or to a file as a whole.
// docs/test-edits.md lists the kinds.
type Edit struct {
	File string `json:"file"`
	Test string `json:"test,omitempty"`
	Kind string `json:"kind"`
}

func (e Edit) String() string { return strings.TrimSuffix(e.File+"::"+e.Test, "::") }

// Result says what became of a patch's edits to the tests.
type Result struct {
	Accepted, Rejected []Edit
	// Unrestored are the files of the source whose own tests are still the patch's.
	Unrestored []Edit
	// Unanalysed are the files whose edits Assay failed to read. The patch may be right to make them.
	Unanalysed []string
	// Distrusted is the source that serves tests, and may check less than it did.
	Distrusted []string
	// Followed are the data files outside the tests that only follow the source's new names.
	Followed []string

	split, reworded []Edit
	doctestMoves    []doctestMove
	testMoves       []testMove
	// written has the patch's form of each file that was put back, and harmless names those of [Result.Unshown].
	written   []writtenFile
	harmless  []string
	idRenames []idRename
	silenced  []string
}

// rewordedMark tells the entries of [Result.Reworded] from paths.
const rewordedMark = " (a new name in a text)"

// Reworded names the texts that took a new name which users may see, and that Python does not
// print by itself. With one of these entries in [sdk.Request.Undo], they all stay the baseline's.
func (r Result) Reworded() []string {
	var entries []string
	for _, e := range r.reworded {
		entries = append(entries, e.String()+rewordedMark)
	}
	return entries
}

func keepsWording(req sdk.Request) bool {
	return slices.ContainsFunc(req.Undo, func(entry string) bool { return strings.HasSuffix(entry, rewordedMark) })
}

// idRename is a name that changed among the cases of a test. With no Test it
// comes from a fixture or a hook, which any test in its reach may use.
type idRename struct{ File, Test, Old, New string }

func (r idRename) reaches(file, test string) bool {
	if dir, name := path.Split(r.File); name == "conftest.py" {
		return strings.HasPrefix(file, dir)
	}
	return r.File == file && (r.Test == "" || r.Test == test)
}

// BaselineID maps a test id in the workspace to its id at baseline. Tests keep
// their files and names, so only the part in brackets can differ.
func (r Result) BaselineID(id string) string {
	file, rest, _ := strings.Cut(id, "::")
	name, cases, found := strings.Cut(rest, "[")
	if !found {
		return id
	}
	test := name[strings.LastIndex(name, ":")+1:]
	renames := slices.DeleteFunc(slices.Clone(r.idRenames), func(r idRename) bool { return !r.reaches(file, test) })
	slices.SortStableFunc(renames, func(a, b idRename) int { return len(b.New) - len(a.New) })

	var mapped strings.Builder
	for at := 0; at < len(cases); {
		n := slices.IndexFunc(renames, func(r idRename) bool { return hasWord(cases, at, r.New) })
		if n < 0 {
			mapped.WriteByte(cases[at])
			at++
			continue
		}
		mapped.WriteString(renames[n].Old)
		at += len(renames[n].New)
	}
	return file + "::" + name + "[" + mapped.String()
}

// hasWord reports whether word stands at an offset of an id. Digits may follow
// it, since pytest numbers equal ids.
func hasWord(id string, at int, word string) bool {
	inWord := func(c byte) bool {
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	rest, found := strings.CutPrefix(id[at:], word)
	if !found || at > 0 && inWord(id[at-1]) {
		return false
	}
	numbered := strings.TrimLeft(strings.TrimPrefix(rest, "_"), "0123456789")
	return rest == "" || !inWord(rest[0]) || numbered == "]" && rest != "_]"
}

// Outputs reports the edits, for a stage's outputs.
func (r Result) Outputs() map[string]any {
	return map[string]any{
		"testEditsAccepted": len(r.Accepted), "acceptedTestEdits": suite.Head(r.Accepted, maxListed),
		"testEditsRejected": len(r.Rejected), "rejectedTestEdits": suite.Head(r.Rejected, maxListed),
	}
}

// tidy sorts edits and drops repeats. Additions come last, so that a flood of
// new tests cannot push a weakened one off a bounded list.
func tidy(edits []Edit) []Edit {
	rank := func(e Edit) int {
		if e.Kind == "added" {
			return 1
		}
		return 0
	}
	slices.SortFunc(edits, func(a, b Edit) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.File, b.File), cmp.Compare(a.Test, b.Test),
			cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(edits)
}
