package langtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

func (s suite) splitsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := damage(t, s.Files[s.Main])
		lines, last := strings.SplitAfter(text, "\n"), 1
		for token := range s.language.Tokens(text) {
			require.GreaterOrEqual(t, token.Line, last)
			require.Equal(t, token.Kind == lang.LineStart, token.Text == "")
			first, _, _ := strings.Cut(token.Text, "\n")
			require.Contains(t, lines[token.Line-1], first)
			last = token.Line
		}
	})
}

func (s suite) findsReferences(t *testing.T) {
	require.NotEmpty(t, s.Uses, "the sample has no uses")
	file := lang.NewTree(t.Context(), repository(s.Files), languages.Of).File(s.Main)
	require.Equal(t, s.outline(t, s.Files[s.Main]), file.Outline())
	got := map[string][]string{}
	var owned []lang.Reference
	for _, symbol := range file.Symbols() {
		owned = append(owned, symbol.References()...)
		for _, r := range symbol.References() {
			if s.Uses[symbol.FullName()] != nil {
				got[symbol.FullName()] = append(got[symbol.FullName()], r.Name)
				require.Same(t, symbol, file.SymbolAt(r.Line))
			}
		}
	}
	require.Equal(t, s.Uses, got)
	require.Subset(t, owned, slices.Collect(file.References()), "every reference is in some symbol")
}

func (s suite) resolvesReferences(t *testing.T) {
	require.NotEmpty(t, s.Means, "the sample has no names to resolve")
	tree := lang.NewTree(t.Context(), repository(s.Files), languages.Of)
	for use, want := range s.Means {
		var got []string
		for _, symbol := range tree.File(use[0]).Definitions(lang.Reference{Name: use[1]}) {
			got = append(got, symbol.String())
		}
		require.Equal(t, want, got, use)
	}
	require.NoError(t, tree.Err())
}
