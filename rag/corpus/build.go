package corpus

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"os"
	"slices"
	"strings"

	"assay/rag/chunk"
)

// Build indexes the files under dir. It also returns the text of each of the corpus's files.
func Build(ctx context.Context, dir string, chunker chunk.Chunker) (*Corpus, []string, error) {
	b := &builder{
		Corpus: &Corpus{Stats: IndexStats{Skipped: map[string]int{}}}, terms: map[string]*posting{},
		identifiers: map[string][]*posting{},
	}
	err := chunk.Read(ctx, dir, chunk.Options{}, func(f *chunk.File) error {
		if f.Skipped != "" {
			b.Stats.Skipped[string(f.Skipped)]++
		} else {
			b.add(f, chunker.Cut(f))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	b.resolveImports(root.FS(), b.imports)
	b.finish()
	return b.Corpus, b.texts, nil
}

type builder struct {
	*Corpus
	texts   []string
	imports [][]string
	terms   map[string]*posting
	// identifiers has each one's exact term, and then its words.
	identifiers map[string][]*posting
	// tokens and touched are scratch space.
	tokens  [][]*posting
	touched []*posting
}

type posting struct {
	list []byte
	// frequency is in the chunk that is being added.
	chunks, last, frequency int32
}

func (b *builder) termsOf(identifier string) []*posting {
	terms, known := b.identifiers[identifier]
	if !known {
		for _, term := range append([]string{exactMark + identifier}, Words(identifier)...) {
			if b.terms[term] == nil {
				b.terms[term] = &posting{}
			}
			terms = append(terms, b.terms[term])
		}
		b.identifiers[identifier] = terms
	}
	return terms
}

func (b *builder) add(f *chunk.File, units []chunk.Unit) {
	text, file := string(f.Text), len(b.Files)
	hash := sha256.Sum256(f.Text)
	b.Files = append(b.Files, File{
		Path: f.Path, Hash: hash[:], Lines: f.Lines, First: len(b.Chunks), End: len(b.Chunks) + len(units),
	})
	b.texts, b.imports = append(b.texts, text), append(b.imports, f.Imports)
	b.Stats.Bytes += len(text)
	if f.Broken {
		b.Stats.Unparsed++
	}
	for _, d := range f.Definitions {
		b.Definitions = append(b.Definitions, Definition{file, d})
	}

	// The words of the path are part of each chunk, but are no mention of a name.
	var pathWords []*posting
	for _, identifier := range Identifiers(Module(f.Path)) {
		pathWords = append(pathWords, b.termsOf(identifier)[1:]...)
	}
	b.tokens = b.tokens[:0]
	lineEnds := make([]int, 1, f.Lines+1)
	for line := range strings.Lines(text) {
		for _, identifier := range Identifiers(line) {
			b.tokens = append(b.tokens, b.termsOf(identifier))
		}
		lineEnds = append(lineEnds, len(b.tokens))
	}
	for _, u := range units {
		c := Chunk{File: file, Unit: u, Words: len(pathWords)}
		b.count(pathWords)
		for _, terms := range b.tokens[lineEnds[u.Start-1]:lineEnds[u.End]] {
			b.count(terms)
			c.Words += len(terms) - 1
		}
		id := int32(len(b.Chunks))
		for _, p := range b.touched {
			p.list = binary.AppendUvarint(binary.AppendUvarint(p.list, uint64(id-p.last)), uint64(p.frequency))
			p.chunks, p.last, p.frequency = p.chunks+1, id, 0
		}
		b.Chunks, b.touched = append(b.Chunks, c), b.touched[:0]
	}
}

func (b *builder) count(terms []*posting) {
	for _, p := range terms {
		p.frequency++
		if p.frequency == 1 {
			b.touched = append(b.touched, p)
		}
	}
}

func (b *builder) finish() {
	var vocabulary strings.Builder
	b.TermEnds, b.PostingEnds = []uint32{0}, []uint32{0}
	for _, term := range slices.Sorted(maps.Keys(b.terms)) {
		p := b.terms[term]
		vocabulary.WriteString(term)
		b.Postings = append(binary.AppendUvarint(b.Postings, uint64(p.chunks)), p.list...)
		b.TermEnds, b.PostingEnds = append(b.TermEnds, uint32(vocabulary.Len())), append(b.PostingEnds,
			uint32(len(b.Postings)))
	}
	b.Vocabulary = vocabulary.String()
	words := 0
	for _, c := range b.Chunks {
		words += c.Words
	}
	b.MeanWords = float64(max(words, 1)) / float64(max(len(b.Chunks), 1))
	slices.SortFunc(b.Definitions, func(a, b Definition) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start))
	})
	b.Stats.Files, b.Stats.Chunks, b.Stats.Definitions = len(b.Files), len(b.Chunks), len(b.Definitions)
}
