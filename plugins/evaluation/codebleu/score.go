package codebleu

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/syntax"
)

// Score is the four parts, each from 0 to 1.
type Score struct{ Ngram, WeightedNgram, Syntax, Dataflow float64 }

// CodeBLEU is the mean of the parts. As in the package, a data-flow match of 0 counts as 1.
func (s Score) CodeBLEU() float64 {
	return (s.Ngram + s.WeightedNgram + s.Syntax + cmp.Or(s.Dataflow, 1)) / 4
}

// Compare scores Java text, which may be a fragment. Its error may wrap [lang.ErrLimit].
func Compare(ctx context.Context, reference, candidate string) (Score, error) {
	want, got := strings.Fields(reference), strings.Fields(candidate)
	s := Score{Ngram: bleu(want, got), WeightedNgram: weightedRecall(want, got)}

	var subtrees [2][]int
	var flows [2][]string
	numbers := shapes{}
	for i, text := range []string{reference, candidate} {
		src := []byte(withoutComments(strings.TrimSpace(text)))
		tree, err := syntax.Parse(ctx, syntax.Java(), src)
		if err != nil {
			return s, err
		}
		root := numbers.of(tree, &subtrees[i])
		if len(tree.Children) == 0 {
			subtrees[i] = []int{root}
		}
		if flows[i], err = dataflow(tree, src); err != nil {
			return s, err
		}
	}
	// One subtree of the candidate may match many of the reference; one flow only one.
	present, matched := counts(subtrees[1]), 0
	for _, shape := range subtrees[0] {
		matched += min(present[shape], 1)
	}
	s.Syntax = float64(matched) / float64(len(subtrees[0]))
	s.Dataflow = float64(shared(counts(flows[0]), counts(flows[1]))) / float64(max(1, len(flows[0])))
	return s, nil
}

const longestNgram = 4

func ngrams(words []string, n int) map[string]int {
	found := map[string]int{}
	for i := 0; i+n <= len(words); i++ {
		found[strings.Join(words[i:i+n], " ")]++
	}
	return found
}

func counts[T comparable](items []T) map[T]int {
	found := map[T]int{}
	for _, item := range items {
		found[item]++
	}
	return found
}

func shared(a, b map[string]int) (n int) {
	for item, count := range a {
		n += min(count, b[item])
	}
	return n
}

// smoothedMean is the geometric mean of matched/total over the lengths of n-gram.
func smoothedMean(ratio func(n int) (matched, total float64)) float64 {
	sum := 0.0
	for n := 1; n <= longestNgram; n++ {
		matched, total := ratio(n)
		if n == 1 && matched == 0 {
			return 0
		}
		sum += math.Log(cmp.Or(matched, 0.1) / max(1, total))
	}
	return math.Exp(sum / longestNgram)
}

func brevity(reference, candidate int) float64 {
	return math.Exp(min(0, 1-float64(reference)/float64(max(1, candidate))))
}

func bleu(want, got []string) float64 {
	return brevity(len(want), len(got)) * smoothedMean(func(n int) (float64, float64) {
		return float64(shared(ngrams(want, n), ngrams(got, n))), float64(len(got) - n + 1)
	})
}

var keywords = strings.Fields(`abstract assert boolean break byte case catch char class const continue default do double
	else enum extends final finally float for goto if implements import instanceof int interface long native new package
	private protected public return short static strictfp super switch synchronized this throw throws transient try void
	volatile while`)

// weightedRecall counts a keyword as five other words.
func weightedRecall(want, got []string) float64 {
	// The package takes every reference for two words long here.
	return brevity(2, len(got)) * smoothedMean(func(n int) (float64, float64) {
		if n > 1 {
			return float64(shared(ngrams(want, n), ngrams(got, n))), float64(len(want) - n + 1)
		}
		have, matched, total := counts(got), 0, 0
		for word, count := range counts(want) {
			weight := 1
			if slices.Contains(keywords, word) {
				weight = 5
			}
			matched, total = matched+weight*min(count, have[word]), total+weight*count
		}
		return float64(matched) / 5, float64(total) / 5
	})
}

var commentOrLiteral = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*"`)

func withoutComments(text string) string {
	text = commentOrLiteral.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '/' {
			return " "
		}
		return match
	})
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == ""
	})
	return strings.Join(lines, "\n")
}

// shapes numbers subtrees by their named nodes and fields, without their text.
type shapes map[string]int

// of returns n's number, and lists those of all subtrees that are not leaves.
func (s shapes) of(n *syntax.Node, inner *[]int) int {
	key := n.Kind
	if n.Broken {
		key += "!"
	}
	var children strings.Builder
	for _, c := range n.Children {
		number := s.of(c, inner)
		if c.Named || c.Broken {
			children.WriteString(" " + c.Field + ":" + strconv.Itoa(number))
		}
	}
	key += children.String()
	if _, known := s[key]; !known {
		s[key] = len(s)
	}
	if len(n.Children) > 0 {
		*inner = append(*inner, s[key])
	}
	return s[key]
}
