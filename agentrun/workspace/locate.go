package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	// maxFuzz is that of SWE-bench's harness, which ends with patch --fuzz=5.
	maxFuzz = 5
	// maxComparisons keeps the search to seconds, even in a file whose lines are all alike.
	maxComparisons = 1 << 30
)

// place is where a hunk's old lines are in a file.
type place struct {
	// at is the index of the first line that it changes.
	at int
	// fuzz is how many of the outer lines of its context must be passed over, at either end.
	fuzz int
	// matching counts the lines of its context that are as it says.
	matching int
}

// locator finds the hunks of one patch.
type locator struct {
	comparisons int
}

// try returns how well a hunk fits at an index, if it does.
func (l *locator) try(file []string, h hunk, at int) (place, bool) {
	same := func(i int, line string) bool {
		l.comparisons++
		return i >= 0 && i < len(file) && file[i] == line
	}
	p := place{at: at}
	if at > len(file) {
		return p, false
	}
	for i, line := range h.old {
		if !same(at+i, line) {
			return p, false
		}
	}
	for i, line := range slices.Backward(h.lead) {
		if same(at-len(h.lead)+i, line) {
			p.matching++
			continue
		}
		p.fuzz = max(p.fuzz, i+1)
		if p.fuzz > maxFuzz {
			return p, false
		}
	}
	for i, line := range h.trail {
		if same(at+len(h.old)+i, line) {
			p.matching++
			continue
		}
		p.fuzz = max(p.fuzz, len(h.trail)-i)
		if p.fuzz > maxFuzz {
			return p, false
		}
	}
	return p, true
}

// best returns the places at which a hunk needs the least fuzz.
func (l *locator) best(file []string, h hunk) (found []place) {
	for at := 0; at <= len(file) && l.comparisons < maxComparisons; at++ {
		switch p, fits := l.try(file, h, at); {
		case fits && (len(found) == 0 || p.fuzz < found[0].fuzz):
			found = append(found[:0], p)
		case fits && p.fuzz == found[0].fuzz:
			found = append(found, p)
		}
	}
	return found
}

// locate finds a hunk as GNU patch does: with the least fuzz, and then nearest to its stated line. If several places
// fit equally well and none is that line, it refuses to guess. drift is the offset at which the previous hunk was
// found.
func (l *locator) locate(file []string, h hunk, drift int) (place, error) {
	stated := h.start + len(h.lead)
	if p, fits := l.try(file, h, stated); fits && p.fuzz == 0 && drift == 0 {
		return p, nil
	}
	found := l.best(file, h)
	if len(found) > 0 && found[0].fuzz > 0 && len(h.new) > 0 {
		done := l.best(file, hunk{lead: h.lead, old: h.new, trail: h.trail})
		if len(done) > 0 && done[0].fuzz < found[0].fuzz {
			return place{}, errors.New("is in the file already")
		}
	}
	if l.comparisons >= maxComparisons {
		return place{}, errors.New("takes too long to find")
	} else if len(found) == 0 {
		return place{}, errors.New("matches nowhere")
	}

	distance := func(p place) int {
		return min(max(p.at-stated, stated-p.at), max(p.at-stated-drift, stated+drift-p.at))
	}
	slices.SortStableFunc(found, func(a, b place) int { return cmp.Or(distance(a)-distance(b), b.matching-a.matching) })
	nearest := found[0]
	// An insertion fits anywhere once all of its context is passed over, so its line alone is not enough.
	onItsLine := distance(nearest) == 0 &&
		(len(h.old) > 0 || nearest.fuzz == 0 || nearest.fuzz < max(len(h.lead), len(h.trail)))
	for _, other := range found[1:] {
		if other.matching > nearest.matching ||
			(other.matching == nearest.matching && (!onItsLine || distance(other) == 0)) {
			return place{}, fmt.Errorf("is ambiguous: it fits at line %d and at line %d",
				min(nearest.at, other.at)+1, max(nearest.at, other.at)+1)
		}
	}
	return nearest, nil
}
