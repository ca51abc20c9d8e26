package lang

import (
	"maps"
	"strings"
)

// Bag is code as the weighted multiset of what it does: the names it uses, its operators,
// constants and control flow. Weights are multiples of 1/16, so that sums are exact in any order.
type Bag map[string]float64

// The weights in a [Bag]. A name says much more about where code came from than a loop or a zero does.
const (
	NameWeight  = 2
	PlainWeight = 1
	LightWeight = 0.5
)

// NameKey is the key under which a bag counts a name.
func NameKey(name string) string { return "name " + name }

// AddString counts words, so that a text stays recognisable when it is
// wrapped, turned into a template or slightly edited. A single word counts
// as a name, since a key and an attribute often take each other's place.
func (b Bag) AddString(text string) {
	const maxWords = 16
	words := strings.Fields(text)
	switch len(words) {
	case 0:
		b["string "+text] += LightWeight
		return
	case 1:
		b[NameKey(words[0])] += NameWeight
		return
	}
	words = words[:min(len(words), maxWords)]
	for _, word := range words {
		b["string "+word] += float64(NameWeight*maxWords/len(words)) / maxWords
	}
}

// Size returns the total weight.
func (b Bag) Size() float64 {
	var sum float64
	for _, w := range b {
		sum += w
	}
	return sum
}

// Common returns the weight of what is in both bags.
func (b Bag) Common(other Bag) float64 {
	if len(other) < len(b) {
		b, other = other, b
	}
	var sum float64
	for key, w := range b {
		sum += min(w, other[key])
	}
	return sum
}

// ShareIn returns how much of b is in other, from 0 to 1. It is 0 for an empty b.
func (b Bag) ShareIn(other Bag) float64 {
	if len(b) == 0 {
		return 0
	}
	return b.Common(other) / b.Size()
}

// Minus returns what b has more of than other.
func (b Bag) Minus(other Bag) Bag {
	out := Bag{}
	for key, w := range b {
		if w > other[key] {
			out[key] = w - other[key]
		}
	}
	return out
}

// Add adds other to b, the given number of times.
func (b Bag) Add(other Bag, times float64) {
	for key, w := range other {
		b[key] += w * times
	}
}

// Dice is twice the common weight over the sum of both: from 0 to 1, how alike the bags are.
func (b Bag) Dice(other Bag) float64 {
	if len(b) == 0 || len(other) == 0 {
		return 0
	}
	return 2 * b.Common(other) / (b.Size() + other.Size())
}

// DiceRenamed is [Bag.Dice], with uses of oldName in b counted as those of newName in other.
// So are those of its private twin, such as the field behind a property.
func (b Bag) DiceRenamed(other Bag, oldName, newName string) float64 {
	for _, prefix := range []string{"", "_"} {
		from, to := NameKey(prefix+oldName), NameKey(prefix+newName)
		if renamed := min(b[from]-other[from], other[to]-b[to]); renamed > 0 {
			b = maps.Clone(b)
			b[from] -= renamed
			b[to] += renamed
		}
	}
	return b.Dice(other)
}
