package testedits

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxTokens bounds the time that two files take to compare.
const maxTokens = 200_000

// hunk is a run of tokens that two files share, or in which they differ.
type hunk struct {
	same bool
	// The positions are in the old file and the new one. The ends are exclusive.
	from, to, newFrom, newTo int
}

// align compares two files by the keys of their tokens.
func align(old, now []token, key func(token) string) (hunks []hunk) {
	if len(old)+len(now) > maxTokens {
		return []hunk{{to: len(old), newTo: len(now)}}
	}
	// The library compares runes, so each key becomes one, from above the surrogates.
	runes := map[string]rune{}
	encode := func(tokens []token) (text []rune) {
		for _, t := range tokens {
			k := key(t)
			if runes[k] == 0 {
				runes[k] = rune(0x10000 + len(runes))
			}
			text = append(text, runes[k])
		}
		return text
	}
	differ := diffmatchpatch.New()
	// With a time limit, a busy machine would give another answer.
	differ.DiffTimeout = 0
	var i, j int
	for _, d := range differ.DiffMainRunes(encode(old), encode(now), false) {
		same := d.Type == diffmatchpatch.DiffEqual
		if n := len(hunks); same || n == 0 || hunks[n-1].same {
			hunks = append(hunks, hunk{same: same, from: i, newFrom: j})
		}
		n := len([]rune(d.Text))
		if d.Type != diffmatchpatch.DiffInsert {
			i += n
		}
		if d.Type != diffmatchpatch.DiffDelete {
			j += n
		}
		hunks[len(hunks)-1].to, hunks[len(hunks)-1].newTo = i, j
	}
	return hunks
}

// normalized is a token's text, with the white space of an import made uniform.
func normalized(t token) string {
	if t.kind != imports {
		return t.text
	}
	return strings.Join(strings.Fields(t.text), " ")
}
