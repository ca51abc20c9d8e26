package corpus

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxIdentifier is longer than any name; what is past it is data.
const maxIdentifier = 120

// exactMark starts the term for a whole identifier, which keeps its case.
const exactMark = "="

// IsWordByte reports whether b can be part of an identifier. Every byte past ASCII can.
func IsWordByte(b byte) bool {
	return b == '_' || b|0x20-'a' < 26 || b-'0' < 10 || b >= utf8.RuneSelf
}

// Identifiers yields each run of letters, digits and underscores that does not start with a digit, with its offset.
func Identifiers(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && IsWordByte(text[i]) {
				i++
			}
			if i > start && i-start <= maxIdentifier && text[start]-'0' >= 10 && !yield(start, text[start:i]) {
				return
			}
		}
	}
}

// Words splits an identifier at underscores and changes of case, and stems
// each word: getHTTPHeaders gives get, http and header.
func Words(identifier string) (words []string) {
	runes := []rune(identifier)
	start := 0
	cut := func(end, next int) {
		if end-start > 1 {
			words = append(words, stem(strings.ToLower(string(runes[start:end]))))
		}
		start = next
	}
	for i, r := range runes {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			cut(i, i+1)
		case i > start && unicode.IsUpper(r) &&
			(!unicode.IsUpper(runes[i-1]) || (i+1 < len(runes) && unicode.IsLower(runes[i+1]))):
			cut(i, i)
		}
	}
	cut(len(runes), 0)
	return words
}

// stem drops a plural's ending, after Harman's S stemmer.
func stem(word string) string {
	switch n := len(word); {
	case n > 4 && strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case n > 4 && strings.HasSuffix(word, "sses"):
		return word[:n-2]
	case n > 3 && word[n-1] == 's' && word[n-2] != 's' && word[n-2] != 'u':
		return word[:n-1]
	}
	return word
}

// Terms returns what BM25 looks for in a query: the words of each identifier,
// and the identifier itself if it has several.
func Terms(query string) (terms []string) {
	for _, identifier := range Identifiers(query) {
		words := Words(identifier)
		terms = append(terms, words...)
		if len(words) > 1 || strings.Contains(identifier, "_") {
			terms = append(terms, exactMark+identifier)
		}
	}
	return terms
}
