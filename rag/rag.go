// Package rag finds the code that a refactoring must touch.
//
// An [Engine] keeps immutable indexes in Postgres, in tables of its own. An
// [Index] answers a text in stages: BM25 and the repository's structure choose
// a pool of chunks, the pool is embedded and compared in pgvector, a
// cross-encoder reranks the best, and all is fused by rank. A stage that
// fails is an error, and never left out. [Index.Handler] and [Engine.Handler]
// offer the same over MCP.
package rag

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"assay/plugins/lang/languages"
	"assay/rag/chunk"
	"assay/rag/corpus"
	"assay/rag/models"
)

// FormatVersion is the version of an [IndexIdentity], and of the evidence of a retrieval.
const FormatVersion = 1

// keptOpen is how many indexes stay in memory.
const keptOpen = 3

// ErrNoIndex is wrapped by the answer for a key that names no index.
var ErrNoIndex = errors.New("there is no such index")

// InputError is the fault of who asked, and says what to ask instead.
type InputError struct{ error }

func invalidf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

var keyPattern = regexp.MustCompile(`^[0-9a-f]{8,64}$`)

// IndexIdentity is all that an index depends on.
type IndexIdentity struct {
	FormatVersion  int            `json:"formatVersion"`
	Tree           string         `json:"tree" doc:"The git tree id of the repository's files."`
	Chunker        chunk.Chunker  `json:"chunker" doc:"ast or window."`
	ChunkerVersion int            `json:"chunkerVersion"`
	CorpusVersion  int            `json:"corpusVersion" doc:"Of the tokens, BM25 and the stored form."`
	Profile        models.Profile `json:"profile"`
	EmbedderDigest string         `json:"embedderDigest"`
}

// Key is the identity's SHA-256.
func (id IndexIdentity) Key() string { return models.Digest(id) }

// space names the vectors that can be compared with one another.
func (id IndexIdentity) space() string {
	return models.Digest(id.EmbedderDigest, id.Profile.Embedder.Dimensions)
}

func identify(tree string, chunker chunk.Chunker, set *models.Set) IndexIdentity {
	return IndexIdentity{
		FormatVersion, tree, chunker, chunk.Version(), corpus.Version, set.Profile, set.Versions.Embedder,
	}
}

// IndexInfo describes an index.
type IndexInfo struct {
	Key        string            `json:"key"`
	Repository string            `json:"repository" doc:"What its files were called when it was built."`
	Identity   IndexIdentity     `json:"identity"`
	Stats      corpus.IndexStats `json:"stats"`
	CreatedAt  time.Time         `json:"createdAt"`
}

// Engine builds and opens indexes. It is safe for concurrent use, and its tables for several processes.
type Engine struct {
	Models *models.Manager
	pool   *pgxpool.Pool

	migrating sync.Mutex
	migrated  bool

	// building is taken by one build at a time, since each uses every processor.
	building chan struct{}

	mu   sync.Mutex
	open []*contents
}

// New returns an engine. It touches nothing until it is used.
func New(pool *pgxpool.Pool, manager *models.Manager) *Engine {
	return &Engine{Models: manager, pool: pool, building: make(chan struct{}, 1)}
}

// contents is what of an index stays in memory.
type contents struct {
	key     string
	corpus  *corpus.Corpus
	reading sync.Mutex
	byHash  map[string]string
}

// Index is an open index with its models. It is safe for concurrent use.
type Index struct {
	IndexInfo
	// Reused is false if the call that returned it had to build it.
	Reused bool
	*contents
	engine *Engine
	models *models.Set
}

// Source is a repository at one state.
type Source struct {
	Name, Tree string
	// Dir holds its files.
	Dir string
}

// Ensure opens the index of a source, after provisioning the models and building it if need be.
func (e *Engine) Ensure(
	ctx context.Context, source Source, chunker chunk.Chunker, profile models.Profile, progress func(string),
) (*Index, error) {
	set, err := e.Models.Open(ctx, profile, progress)
	if err != nil {
		return nil, err
	}
	id, reused := identify(source.Tree, chunker, set), true
	info, err := e.Info(ctx, id.Key())
	if errors.Is(err, ErrNoIndex) {
		info, err = e.build(ctx, source, id, progress)
		reused = false
	}
	if err != nil {
		return nil, err
	}
	c, err := e.load(ctx, info.Key)
	return &Index{info, reused, c, e, set}, err
}

func (e *Engine) build(ctx context.Context, source Source, id IndexIdentity, progress func(string)) (IndexInfo, error) {
	select {
	case e.building <- struct{}{}:
		defer func() { <-e.building }()
	case <-ctx.Done():
		return IndexInfo{}, context.Cause(ctx)
	}
	if info, err := e.Info(ctx, id.Key()); !errors.Is(err, ErrNoIndex) {
		return info, err
	}
	progress("indexing " + source.Name)
	c, texts, err := corpus.Build(ctx, source.Dir, id.Chunker)
	if err != nil {
		return IndexInfo{}, fmt.Errorf("index %s: %w", source.Name, err)
	} else if len(c.Chunks) == 0 {
		return IndexInfo{}, invalidf("%s has no %s code to index (skipped: %v)",
			source.Name, languages.Names("or"), c.Stats.Skipped)
	}
	if err := e.save(ctx, source.Name, id, c, texts); err != nil {
		return IndexInfo{}, fmt.Errorf("store the index of %s: %w", source.Name, err)
	}
	return e.Info(ctx, id.Key())
}

// Open opens an index that is there. If its models are not, the error wraps [models.ErrNotReady].
func (e *Engine) Open(ctx context.Context, key string) (*Index, error) {
	info, err := e.Info(ctx, key)
	if err != nil {
		return nil, err
	}
	id := info.Identity
	if err := e.Models.Require(id.Profile); err != nil {
		return nil, err
	}
	set, err := e.Models.Open(ctx, id.Profile, func(string) {})
	if err != nil {
		return nil, err
	}
	// The index holds its own chunks, so it still answers when they would now be cut otherwise.
	current := identify(id.Tree, id.Chunker, set)
	current.ChunkerVersion = min(current.ChunkerVersion, id.ChunkerVersion)
	if current != id {
		return nil, invalidf(
			"the index %.12s was made by another version of Assay or of its embedder; create a new one", info.Key)
	}
	c, err := e.load(ctx, info.Key)
	return &Index{info, true, c, e, set}, err
}

func (e *Engine) load(ctx context.Context, key string) (*contents, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if i := slices.IndexFunc(e.open, func(c *contents) bool { return c.key == key }); i >= 0 {
		return e.open[i], nil
	}
	c, err := e.readCorpus(ctx, key)
	if err != nil {
		return nil, err
	}
	e.open = append([]*contents{{key: key, corpus: c, byHash: map[string]string{}}},
		e.open[:min(len(e.open), keptOpen-1)]...)
	return e.open[0], nil
}

// Hold reads all of the index's text, so that it goes on answering if it is deleted.
func (ix *Index) Hold(ctx context.Context) error {
	_, err := ix.texts(ctx, upTo(len(ix.corpus.Files)))
	return err
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
