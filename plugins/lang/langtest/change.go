package langtest

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/lang/parsecache"
	"assay/plugins/sdk"
)

// Parts are pieces of code, each of whole lines. A definition has NAME for its name.
type Parts struct {
	// Files are two paths. File is what either holds, with BODY for its definitions and STEM for its name.
	Files [2]string
	File  string
	// Sum and Print are functions that have little in common. Sum has "* 2" on its second line, and calls total.
	Sum, Print        string
	Variable, Comment string
}

// Tree returns both files, with the given definitions.
func (p Parts) Tree(first, second string) map[string]string {
	files := map[string]string{}
	for i, body := range []string{first, second} {
		stem := strings.TrimSuffix(path.Base(p.Files[i]), path.Ext(p.Files[i]))
		files[p.Files[i]] = strings.NewReplacer("BODY", body, "STEM", stem).Replace(p.File)
	}
	return files
}

// Named gives a definition its name.
func Named(name, definition string) string { return strings.Replace(definition, "NAME", name, 1) }

// Compare returns the change between two sets of files.
func Compare(ctx context.Context, before, after map[string]string) *lang.Change {
	all := maps.Clone(before)
	maps.Copy(all, after)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(file string) bool {
		return before[file] == after[file]
	})
	return lang.Compare(ctx, repository(before), repository(after), paths, languages.Of)
}

// Changed describes each changed pair, as in "sum>add Rename Method". A name is empty for a missing side.
func Changed(c *lang.Change) (list []string) {
	name := func(s *lang.Symbol) string {
		switch {
		case s == nil:
			return ""
		case s.Kind == lang.Module:
			return s.File.Path
		}
		return s.Name
	}
	for _, p := range c.Match().Changed() {
		list = append(list, strings.TrimSpace(name(p.Before)+">"+name(p.After)+" "+p.Refactoring))
	}
	return list
}

func (s suite) readsOnce(t *testing.T) {
	reads := 0
	read := lang.PerText(func(f *lang.File) (int, error) {
		reads++
		return len(f.Text), nil
	})
	change := Compare(t.Context(), s.Files, s.Files)
	require.Same(t, change.After.File(s.Main), change.After.File("./"+s.Main))
	for _, tree := range []*lang.Tree{change.Before, change.After, change.Reread().After} {
		size, err := read(tree.File(s.Main))
		require.NoError(t, err)
		require.Equal(t, len(s.Files[s.Main]), size)
	}
	require.Equal(t, 1, reads)
}

func (s suite) matches(t *testing.T) {
	p := s.Parts
	rate, sum, show := Named("rate", p.Variable), Named("sum", p.Sum), Named("show", p.Print)
	edited, other := strings.Replace(sum, "* 2", "* 3", 1), Named("other", p.Print)
	base := p.Tree(rate+sum+show, other)
	for name, c := range map[string]struct {
		first, second string
		want          []string
	}{
		"comments and layout": {rate + p.Comment + strings.Replace(sum, "* 2", " *2", 1) + "\n" + show, other, nil},
		"another order":       {show + rate + sum, other, nil},
		"an edit":             {rate + edited + show, other, []string{"sum>sum"}},
		"an edited method": {
			rate + sum + strings.Replace(show, "A shop", "A mall", 1), other, []string{"show>show"},
		},
		"a removal":           {rate + show, other, []string{"sum>"}},
		"an addition":         {rate + sum + show, other + Named("add", p.Sum), []string{">add"}},
		"a rename":            {rate + Named("add", p.Sum) + show, other, []string{"sum>add Rename Method"}},
		"a move":              {rate + show, other + edited, []string{"sum>sum Move Method"}},
		"a move and a rename": {rate + show, other + Named("add", p.Sum), []string{"sum>add Move And Rename Method"}},
		"a renamed variable":  {Named("fee", p.Variable) + sum + show, other, []string{"rate>fee Rename Attribute"}},
		"a moved variable":    {sum + show, rate + other, []string{"rate>rate Move Attribute"}},
		"a name that other code takes": {
			rate + Named("add", p.Sum) + Named("sum", p.Print), other,
			[]string{"show>sum Rename Method", "sum>add Rename Method"},
		},
	} {
		require.ElementsMatch(t, c.want, Changed(Compare(t.Context(), base, p.Tree(c.first, c.second))), name)
	}

	change := Compare(t.Context(), base, p.Tree(rate+edited+show, other))
	pair := change.Match().Changed()[0]
	line := lang.Span{Start: pair.Before.Start + 1, End: pair.Before.Start + 1}
	require.Equal(t, []lang.Hunk{{Before: line, After: line}}, change.Files[0].Hunks())
	require.Same(t, pair.After, change.Match().Next(pair.Before))
	require.Same(t, pair.Before, change.Match().Previous(pair.After))
}

// matchesAnyText also checks that a matching is the same when it comes from the cache.
func (s suite) matchesAnyText(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		text := s.Files[s.Main]
		before, after := map[string]string{s.Main: text}, map[string]string{s.Main: damage(t, text)}
		change := Compare(ctx, before, after)
		seen := map[*lang.Symbol]int{}
		for _, p := range change.Match().Pairs {
			seen[p.Before]++
			seen[p.After]++
		}
		for _, f := range change.Files {
			for _, symbol := range slices.Concat(f.Before.Symbols(), f.After.Symbols()) {
				require.Equal(t, 1, seen[symbol], "%s", symbol)
			}
		}
		_, err := parsecache.Around(func(ctx context.Context, _ sdk.Request, _ io.Writer) (sdk.Response, error) {
			for range 2 {
				require.Equal(t, Changed(change), Changed(Compare(ctx, before, after)))
			}
			return sdk.Response{}, nil
		})(ctx, sdk.Request{}, io.Discard)
		require.NoError(t, err)
	})
}
