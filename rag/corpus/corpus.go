// Package corpus is the lexical index of one repository: its chunks, exact
// BM25 over them, and which file defines, mentions and imports what. It holds
// no source text, and is safe for concurrent use once built.
package corpus

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"

	"assay/plugins/lang"
	"assay/rag/chunk"
)

// Version changes with the tokens, the scoring and the stored form.
const Version = 1

// The parameters of BM25.
const (
	K1 = 1.2
	B  = 0.75
)

// File is an indexed file.
type File struct {
	Path string
	// Hash is the SHA-256 of its decoded text.
	Hash  []byte
	Lines int
	// Its chunks are those from First up to, but without, End.
	First, End int
	// Imports lists the files that it imports.
	Imports []int
}

// Chunk is a unit of a file.
type Chunk struct {
	File int
	chunk.Unit
	// Words is its length for BM25.
	Words int
}

// Definition is a definition in a file.
type Definition struct {
	File int
	lang.Definition
}

// IndexStats count what went into a corpus.
type IndexStats struct {
	Files       int            `json:"files" doc:"The source files that are indexed."`
	Bytes       int            `json:"bytes"`
	Chunks      int            `json:"chunks"`
	Definitions int            `json:"definitions"`
	Unparsed    int            `json:"unparsed" doc:"Files that do not parse, and are cut into windows under either chunker."`
	Skipped     map[string]int `json:"skipped" doc:"Files that are left out, by cause: huge, binary, generated, encoding or link."`
}

// Corpus is an index. Its fields are exported for storing, and must not be changed.
type Corpus struct {
	Stats  IndexStats
	Files  []File
	Chunks []Chunk
	// Definitions are sorted by name.
	Definitions []Definition
	// Vocabulary is the sorted terms, joined. TermEnds cuts it, and PostingEnds cuts Postings.
	Vocabulary            string
	TermEnds, PostingEnds []uint32
	// Postings has, for each term, the varints of a count and then of each chunk's step and frequency.
	Postings  []byte
	MeanWords float64
}

// Encode returns the stored form.
func (c *Corpus) Encode() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(c)
	return out.Bytes(), err
}

// Decode reads what [Corpus.Encode] wrote.
func Decode(data []byte) (*Corpus, error) {
	c := &Corpus{}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(c); err != nil {
		return nil, fmt.Errorf("the stored index is damaged: %w", err)
	}
	return c, nil
}

// postings returns how many chunks have a term, and each with its frequency.
func (c *Corpus) postings(term string) (int, iter.Seq2[int, int]) {
	i, found := sort.Find(len(c.TermEnds)-1, func(i int) int {
		return strings.Compare(term, c.Vocabulary[c.TermEnds[i]:c.TermEnds[i+1]])
	})
	if !found {
		return 0, func(func(int, int) bool) {}
	}
	list := c.Postings[c.PostingEnds[i]:c.PostingEnds[i+1]]
	count, at := binary.Uvarint(list)
	return int(count), func(yield func(int, int) bool) {
		for rest, id := list[at:], 0; len(rest) > 0; {
			step, n := binary.Uvarint(rest)
			frequency, m := binary.Uvarint(rest[n:])
			if rest, id = rest[n+m:], id+int(step); !yield(id, int(frequency)) {
				return
			}
		}
	}
}

// BM25 returns the score of every chunk. A term that is repeated counts once.
func (c *Corpus) BM25(terms []string) []float64 {
	scores := make([]float64, len(c.Chunks))
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms))) {
		count, list := c.postings(term)
		idf := math.Log(1 + (float64(len(c.Chunks)-count)+0.5)/(float64(count)+0.5))
		for id, frequency := range list {
			f := float64(frequency)
			scores[id] += idf * f * (K1 + 1) / (f + K1*(1-B+B*float64(c.Chunks[id].Words)/c.MeanWords))
		}
	}
	return scores
}

// Mentions lists, in order, the chunks whose text has exactly this identifier.
func (c *Corpus) Mentions(name string) []int {
	count, list := c.postings(exactMark + name)
	ids := make([]int, 0, count)
	for id := range list {
		ids = append(ids, id)
	}
	return ids
}

// Defined returns the definitions of a name.
func (c *Corpus) Defined(name string) []Definition {
	start, _ := slices.BinarySearchFunc(c.Definitions, name, func(d Definition, name string) int {
		return cmp.Compare(d.Name, name)
	})
	end := start
	for end < len(c.Definitions) && c.Definitions[end].Name == name {
		end++
	}
	return c.Definitions[start:end]
}

// Find returns the number of the file at path.
func (c *Corpus) Find(path string) (int, bool) {
	i := slices.IndexFunc(c.Files, func(f File) bool { return f.Path == path })
	return i, i >= 0
}
