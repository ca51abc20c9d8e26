package lang

import (
	"slices"
	"strings"
)

// How alike two definitions must be to be one. The more of its name and place
// a definition keeps, the more its code may change.
const (
	minModule       = 0.5
	minClass        = 0.5
	minRenamed      = 0.7
	minDisplaced    = 0.8
	minMovedRenamed = 0.7
	// minMovedRenamedKin is for the code and the kinship together.
	minMovedRenamedKin = 0.8
	// minMovedKin is for a function that keeps its name and its parameters.
	minMovedKin = 0.35
	// MinMoved is for a function that keeps its name.
	MinMoved = 0.5
	// MinDistinctive is the size of a [Bag] below which equal code may be chance.
	MinDistinctive = 5
	// minNameLikeness is from where two names are a sign of kinship.
	minNameLikeness = 0.5
	// minSharedMethods is the number of common method names below which they may be chance.
	minSharedMethods = 3
)

func atLeast(minimum, score float64) float64 {
	if score < minimum {
		return 0
	}
	return score
}

func (m *matcher) likeness(a, b *Profile) float64 {
	x, y := a.code(), b.code()
	if !m.afford(len(x) + len(y)) {
		return 0
	}
	if a.Body == b.Body {
		return 1
	}
	return m.followed(x, y).DiceRenamed(y, a.Name, b.Name)
}

// survival is likeness that forgives half of what b added to a.
func (m *matcher) survival(a, b *Profile) float64 {
	score := m.likeness(a, b)
	if score == 0 || a.code().Size() < MinDistinctive {
		return score
	}
	return max(score, (score+m.followed(a.code(), b.code()).ShareIn(b.code()))/2)
}

// resemblance is likeness, with the parameters to tell near twins apart.
func (m *matcher) resemblance(a, b *Profile) float64 {
	return m.likeness(a, b) + parameterLikeness(a, b)/4
}

func parameterLikeness(a, b *Profile) float64 { return count(a.Parameters).Dice(count(b.Parameters)) }

func count(words []string) Bag {
	bag := Bag{}
	for _, word := range words {
		bag[word]++
	}
	return bag
}

// NameLikeness compares two names by the words in them.
func NameLikeness(a, b string) float64 { return count(wordsOf(a)).Dice(count(wordsOf(b))) }

// wordsOf splits a name in snake case or camel case.
func wordsOf(name string) (words []string) {
	var word strings.Builder
	var last rune
	for _, r := range name + "_" {
		if upper := r >= 'A' && r <= 'Z'; (r == '_' || upper && last >= 'a') && word.Len() > 0 {
			words = append(words, strings.ToLower(word.String()))
			word.Reset()
		}
		last = r
		if r != '_' {
			word.WriteRune(r)
		}
	}
	return words
}

func (m *matcher) fileScore(a, b *Profile) float64 {
	if len(a.code()) == 0 {
		return 0
	}
	return atLeast(minModule, m.likeness(a, b))
}

func (m *matcher) classScore(a, b *Profile) float64 {
	score := m.likeness(a, b)
	if m.stayed(a, b) && NameLikeness(a.Name, b.Name) >= minNameLikeness {
		score = m.survival(a, b)
	}
	// Where the code was reworked, the names of the methods still tell.
	if x, y := methodNames(a), methodNames(b); m.afford(len(x)+len(y)) && x.Common(y) >= minSharedMethods {
		score = max(score, (score+x.Dice(y))/2)
	}
	switch {
	case a.Name == b.Name && score >= minClass/2:
		return score + 0.3
	case score < minClass, !m.stayed(a, b) && a.code().Size() < MinDistinctive:
		return 0
	case m.stayed(a, b):
		score += 0.15
	}
	return score + NameLikeness(a.Name, b.Name)/10
}

// methodNames leaves out names like __init__, which any class may have.
func methodNames(class *Profile) Bag {
	names := Bag{}
	for _, member := range class.Inner {
		if !strings.HasSuffix(member.Name, "__") {
			names[member.Name] = 1
		}
	}
	return names
}

func (m *matcher) renameScore(a, b *Profile) float64 {
	if !m.stayed(a, b) || a.Name == b.Name || !sameRole(a, b) {
		return 0
	}
	return atLeast(minRenamed, max(m.survival(a, b), m.likenessWithHelpers(a, b))+m.kinship(a, b))
}

// sameRole keeps the parts of a property apart. A method that takes a value may become a setter, or come from one.
func sameRole(a, b *Profile) bool {
	return a.Accessor == b.Accessor || len(a.Parameters) == 1 && len(b.Parameters) == 1
}

// kinship is what the name, the parameters and the callers still tell where the body changed too.
func (m *matcher) kinship(a, b *Profile) float64 {
	if !m.afford(30 + len(a.Parameters) + len(b.Parameters)) {
		return 0
	}
	score := NameLikeness(a.Name, b.Name)/4 + parameterLikeness(a, b)/8
	if m.replaced[[2]string{a.Name, b.Name}] {
		score += 0.4
	}
	return score
}

// findReplacedCalls notes the pairs of names of which some caller dropped the first and took up the second.
func (m *matcher) findReplacedCalls() {
	gone, added := namesOf(m.unpaired(m.old, Function)), namesOf(m.unpaired(m.fresh, Function))
	for _, p := range m.linked {
		was, is := callsAmong(p[0], gone), callsAmong(p[1], added)
		if !m.afford(100 * len(was) * len(is)) {
			return
		}
		for from := range was {
			for to := range is {
				m.replaced[[2]string{from, to}] = true
			}
		}
	}
}

func namesOf(profiles []*Profile) map[string]bool {
	names := map[string]bool{}
	for _, p := range profiles {
		names[p.Name] = true
	}
	return names
}

func callsAmong(p *Profile, among map[string]bool) map[string]bool {
	names := map[string]bool{}
	for _, name := range p.Calls {
		if among[name] {
			names[name] = true
		}
	}
	return names
}

func (m *matcher) moveScore(a, b *Profile) float64 {
	switch {
	case m.stayed(a, b) || a.Accessor != b.Accessor:
		return 0
	case isFunction(b.outer) && m.partner[b.outer] == nil && !isFunction(a.outer) && m.moveScore(a, b.outer) > 0:
		return 0 // It became the new function around b.
	case a.Name == b.Name:
		score := max(m.survival(a, b), m.likenessWithHelpers(a, b))
		// Many classes have an __init__, but a name of its own with the same parameters is seldom chance.
		if score >= minMovedKin && !strings.HasSuffix(a.Name, "__") && slices.Equal(a.Parameters, b.Parameters) {
			score = max(score, MinMoved)
		}
		return atLeast(MinMoved, score) * 2
	case a.code().Size() < MinDistinctive:
		return 0
	}
	score := m.likeness(a, b)
	if score >= MinMoved && a.code().Size() >= 2*MinDistinctive && score+m.kinship(a, b) >= minMovedRenamedKin {
		return max(score, minMovedRenamed)
	}
	return atLeast(minMovedRenamed, score)
}

// inRenameChain reports whether a became one of those added, and one of those that are gone took its name.
func (m *matcher) inRenameChain(a, namesake *Profile, gone, added []*Profile) bool {
	if len(gone) == 0 || len(added) == 0 || a.Body == namesake.Body {
		return false
	}
	next := m.closest(added, func(b *Profile) float64 { return m.resemblance(a, b) })
	previous := m.closest(gone, func(old *Profile) float64 { return m.resemblance(old, namesake) })
	if m.likeness(a, next) < minRenamed || m.likeness(previous, namesake) < minRenamed {
		return false
	}
	kept, chained := m.resemblance(a, namesake), m.resemblance(a, next)
	return chained > kept && chained+m.resemblance(previous, namesake) > kept+m.resemblance(previous, next)
}

func (m *matcher) closest(among []*Profile, score func(*Profile) float64) *Profile {
	best, top := among[0], 0.0
	for _, p := range among {
		if !m.afford(30 + len(p.Parameters)) {
			break
		}
		if s := score(p); s > top {
			best, top = p, s
		}
	}
	return best
}

// displaced reports whether a lives on as one of those added, while other code took its name.
func (m *matcher) displaced(a, namesake *Profile, added []*Profile) bool {
	if len(added) == 0 || a.Body == namesake.Body {
		return false
	}
	kept := m.likeness(a, namesake)
	for _, b := range added {
		if !m.afford(0) {
			break
		}
		// A namesake that calls the new function is what an extraction leaves, unless most parameters went too.
		extracted := namesake.code()[NameKey(b.Name)] > 0 &&
			(parameterLikeness(a, b) < 1 || 2*len(namesake.Parameters) >= len(a.Parameters))
		if score := m.likeness(a, b); score >= minDisplaced && score > kept+0.2 && !extracted {
			return a.code().Size() >= MinDistinctive
		}
	}
	return false
}
