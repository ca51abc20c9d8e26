package testedits

import (
	"bytes"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// evidence is what the source shows of renamings. Pairs of names are the old one and the new one.
type evidence struct {
	before, after map[string][]declaration
	// substitutes has the names that the source now writes in place of others.
	substitutes map[[2]string]bool
	// matched has the names of the definitions that [lang.Change.Match] pairs.
	matched func() map[[2]string]bool
}

// successor returns the one new definition that takes over from a name that lost one.
// If there are two, one may be a right copy that only the tests use, so there is no successor.
func (e evidence) successor(old string) (string, bool) {
	lost := len(e.before[old]) - len(e.after[old])
	if lost <= 0 {
		return "", false
	}
	var candidates, lookalikes []string
	for now, definitions := range e.after {
		if gained := len(definitions) - len(e.before[now]); gained <= 0 || gained > lost {
			continue
		}
		// In Go, a name that leaves its package must be capitalised.
		pair, recased := [2]string{old, now}, strings.EqualFold(old, now)
		if e.substitutes[pair] || recased || e.matched()[pair] {
			candidates = append(candidates, now)
		}
		if signature := e.before[old][0].signature; recased ||
			(signature != "" && signature == definitions[0].signature) {
			lookalikes = append(lookalikes, now)
		}
	}
	if len(candidates) != 1 {
		return "", false
	}
	// The matching prefers a right copy to a broken one, so it counts only if no other could be called in its place.
	return candidates[0], e.substitutes[[2]string{old, candidates[0]}] || slices.Equal(candidates, lookalikes)
}

// maxLine is the length of a line beyond which a file is taken to be minified.
const maxLine = 5000

func matchedNames(change *lang.Change) map[[2]string]bool {
	// Each symbol has all the tokens of its lines, so matching a minified file would take seconds.
	change.Files = slices.DeleteFunc(change.Files, func(f lang.FileChange) bool {
		return isMinified(f.Before) || isMinified(f.After)
	})
	names := map[[2]string]bool{}
	for _, p := range change.Match().Pairs {
		if p.Before != nil && p.After != nil {
			names[[2]string{p.Before.Name, p.After.Name}] = true
		}
	}
	return names
}

func isMinified(f *lang.File) bool {
	return f != nil && slices.ContainsFunc(bytes.Split(f.Text, []byte("\n")), func(line []byte) bool {
		return len(line) > maxLine
	})
}
