package explain_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/python/explain"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// example is a project, a patch and perhaps a reference solution. See testdata/README.md.
type example struct {
	name, want                 string
	baseline, patch, reference map[string]string
}

const deleted = "DELETED\n"

func readExamples(t *testing.T, file string) (all []*example) {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	var baseline, reference, into map[string]string
	for _, part := range strings.Split("\n"+string(data), "\n-- ")[1:] {
		marker, text, _ := strings.Cut(part+"\n", " --\n")
		name, want, isPatch := strings.Cut(marker, " => ")
		switch {
		case name == "project":
			baseline, reference = map[string]string{}, nil
			into = baseline
		case name == "reference":
			reference = map[string]string{}
			into = reference
		case isPatch:
			into = map[string]string{}
			all = append(all, &example{name, want, baseline, into, reference})
		case strings.HasPrefix(name, "edit "):
			name = strings.TrimPrefix(name, "edit ")
			into[name] = edited(t, baseline[name], strings.TrimSpace("." + text)[1:])
		default:
			into[name] = text
		}
	}
	return all
}

func edited(t *testing.T, text, edits string) string {
	t.Helper()
	for edit := range strings.Lines(strings.ReplaceAll(edits, "\n|", "\x00")) {
		old, now, _ := strings.Cut(strings.ReplaceAll(strings.TrimSuffix(edit, "\n"), "\x00", "\n"), " ~>")
		require.Contains(t, text, old)
		text = strings.ReplaceAll(text, old, strings.TrimPrefix(now, " "))
	}
	return text
}

func write(t *testing.T, layers ...map[string]string) string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{}
	for _, layer := range layers {
		maps.Copy(files, layer)
	}
	for name, text := range files {
		if text != deleted {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
	}
	return dir
}

func isTest(name string) bool { return strings.HasPrefix(name, "tests/") }

// explain also checks that each changed line of the product is in one range. It returns the patched tree.
func (e *example) explain(t *testing.T) (account.Explanation, string) {
	t.Helper()
	workspace := write(t, e.baseline, e.patch)
	change := lang.Compare(t.Context(), os.DirFS(write(t, e.baseline)), os.DirFS(workspace),
		slices.Sorted(maps.Keys(e.patch)), languages.Of)
	var reference *sdk.Reference
	if e.reference != nil {
		reference = &sdk.Reference{Dir: write(t, e.reference)}
		for name := range e.reference {
			reference.Changes = append(reference.Changes, sdk.Change{Path: name})
		}
	}
	got, err := explain.Explain(t.Context(), change, reference,
		explain.Options{Roots: []string{"."}, IsTest: isTest, Loaders: []string{"*/plugins/*"}})
	require.NoError(t, err)
	for _, f := range change.Files {
		for _, h := range f.Hunks() {
			lines, isDeleted := h.After, h.After.Len() == 0
			if isDeleted {
				lines = h.Before
			}
			for n := lines.Start; n <= lines.End; n++ {
				holding := slices.DeleteFunc(slices.Clone(got.Ranges), func(r account.Range) bool {
					return r.Path != f.Path || r.Deleted != isDeleted || n < r.StartLine || n > r.EndLine
				})
				assert.Len(t, holding, map[bool]int{false: 1}[isTest(f.Path)], "%s:%d", f.Path, n)
			}
		}
	}
	return got, workspace
}

// summary is the worst account, or the names of the targets if running them could settle all.
func summary(e account.Explanation) string {
	order := []string{"inert", "refactoring", "reference", "run", "unaccounted", "different"}
	worst, targets := 0, map[string]bool{}
	for _, r := range e.Ranges {
		name := string(r.Account)
		for _, i := range r.Targets {
			name, targets[e.Targets[i].New.Name] = "run", true
		}
		worst = max(worst, slices.Index(order, name))
	}
	if order[worst] == "unaccounted" && len(targets) == 0 && len(e.Targets) > 0 {
		return "suspect"
	}
	if order[worst] == "run" {
		return "run " + strings.Join(slices.Sorted(maps.Keys(targets)), " ")
	}
	return order[worst]
}
