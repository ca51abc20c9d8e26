package bert

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxWord is the length past which BERT calls a word unknown.
const maxWord = 100

// tokenizer is BERT's: it splits at spaces and punctuation, and then takes the longest known pieces.
type tokenizer struct {
	ids                       map[string]int64
	lower                     bool
	unknown, start, separator int64
}

func newTokenizer(vocabulary string, lower bool) (*tokenizer, error) {
	t := &tokenizer{ids: map[string]int64{}, lower: lower}
	for id, piece := range strings.Split(vocabulary, "\n") {
		t.ids[strings.TrimSuffix(piece, "\r")] = int64(id)
	}
	for name, id := range map[string]*int64{"[UNK]": &t.unknown, "[CLS]": &t.start, "[SEP]": &t.separator} {
		var known bool
		if *id, known = t.ids[name]; !known {
			return nil, fmt.Errorf("vocab.txt lacks %s", name)
		}
	}
	return t, nil
}

// encode returns at most limit ids.
func (t *tokenizer) encode(text string, limit int) (ids []int64) {
	if t.lower {
		text = norm.NFD.String(strings.ToLower(text))
	}
	var word []rune
	flush := func() { ids, word = append(ids, t.pieces(word)...), word[:0] }
	for _, r := range text {
		switch {
		case len(ids) >= limit:
			return ids[:limit]
		case unicode.IsSpace(r):
			flush()
		case r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Cf) ||
			(t.lower && unicode.Is(unicode.Mn, r)):
		case unicode.In(r, unicode.P, unicode.Han) || (r < unicode.MaxASCII && unicode.IsSymbol(r)):
			flush()
			word = append(word, r)
			flush()
		default:
			word = append(word, r)
		}
	}
	flush()
	return ids[:min(limit, len(ids))]
}

func (t *tokenizer) pieces(word []rune) (ids []int64) {
	if len(word) > maxWord {
		return []int64{t.unknown}
	}
	for prefix := ""; len(word) > 0; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, known := t.ids[prefix+string(word[:end])]; known {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return []int64{t.unknown}
		}
		word = word[end:]
	}
	return ids
}
