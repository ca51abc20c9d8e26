package reach

import (
	"math/bits"
	"unicode/utf8"
)

// wordFilter is a Bloom filter of the words in a text, with one bit for each.
type wordFilter []uint64

// inWord has the bytes that the lexers take for part of a word.
var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= utf8.RuneSelf
	}
	return table
}()

func newWordFilter(text []byte) wordFilter {
	// About a bit for each byte, of which code sets a few in a hundred.
	filter := make(wordFilter, 1<<bits.Len(uint(len(text)/64)))
	for at := 0; at < len(text); at++ {
		if !inWord[text[at]] {
			continue
		}
		var hash uint32
		for ; at < len(text) && inWord[text[at]]; at++ {
			hash = hash*31 + uint32(text[at])
		}
		index, bit := filter.place(hash)
		filter[index] |= bit
	}
	return filter
}

func (w wordFilter) mayHave(word string) bool {
	var hash uint32
	for at := range len(word) {
		hash = hash*31 + uint32(word[at])
	}
	index, bit := w.place(hash)
	return w[index]&bit != 0
}

func (w wordFilter) place(hash uint32) (index int, bit uint64) {
	return int(hash/64) & (len(w) - 1), 1 << (hash % 64)
}
