package rag

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assay/rag/models"
	"assay/rag/rank"
)

// Limits of a search.
const (
	MaxHits = 12
	// MaxQueryCharacters is the longest query, and how much of a task's instruction is read.
	MaxQueryCharacters = 20_000
	// rerankCharacters is more than the cross-encoder reads.
	rerankCharacters = 800
)

// HitScores are what each stage made of a hit.
type HitScores struct {
	BM25      float64 `json:"bm25" doc:"For the first query."`
	Dense     float64 `json:"dense" doc:"The cosine of its embedding with the text's."`
	Rerank    float64 `json:"rerank" doc:"The cross-encoder's logit."`
	Fused     float64 `json:"fused" doc:"The sum of its reciprocal ranks, over that of the best chunk."`
	Structure float64 `json:"structure" doc:"Its file's tie to the names and paths in the text."`
	Final     float64 `json:"final"`
}

// Hit is a chunk that was found.
type Hit struct {
	Path      string    `json:"path"`
	StartLine int       `json:"startLine"`
	EndLine   int       `json:"endLine"`
	Symbol    string    `json:"symbol,omitempty" doc:"The definition that it is, under the ast chunker."`
	Reason    string    `json:"reason,omitempty" doc:"Its file's strongest tie to the text, such as: uses NAME."`
	Scores    HitScores `json:"scores"`

	lines []string
	// focus is the one of lines that must stay if the hit is cut.
	focus int
}

// Stages says what a search did.
type Stages struct {
	RankingVersion int                  `json:"rankingVersion"`
	Models         models.ModelVersions `json:"models"`
	DenseScope     string               `json:"denseScope" doc:"corpus if every chunk was embedded, or lexical-pool."`
	Pool           int                  `json:"pool" doc:"How many chunks were compared by their embeddings."`
	Embedded       int                  `json:"embedded" doc:"How many texts, queries too, had no cached embedding."`
	Reranked       int                  `json:"reranked"`
	QueryCut       bool                 `json:"queryCut" doc:"The instruction was too long, and only its start was read."`
	Seconds        map[string]float64   `json:"seconds" doc:"Of rewrite, lexical, dense and rerank."`
}

// SearchResult is the answer to a text.
type SearchResult struct {
	Queries []rank.Query `json:"queries" nullable:"false"`
	Hits    []Hit        `json:"hits" nullable:"false"`
	Stages  Stages       `json:"stages"`
}

// Retrieve finds the code for a task, with the profile's rewrites and its whole pool.
func (ix *Index) Retrieve(
	ctx context.Context, instruction string, hits int, progress func(string),
) (SearchResult, error) {
	s, err := ix.newSearch(cut(instruction, MaxQueryCharacters), hits)
	if err != nil {
		return SearchResult{}, err
	}
	if s.rewrites, err = ix.models.Rewrite(ctx, s.text); err != nil {
		return SearchResult{}, err
	}
	s.Stages.QueryCut = len(s.text) < len(instruction)
	s.lap("rewrite")
	return s.run(ctx, ix.Identity.Profile.Pool, progress)
}

// Search answers a query that someone waits for. It takes it as it is, and embeds no more chunks than it reranks.
func (ix *Index) Search(ctx context.Context, query string, hits int) (SearchResult, error) {
	s, err := ix.newSearch(query, hits)
	if err != nil {
		return SearchResult{}, err
	}
	return s.run(ctx, ix.Identity.Profile.Candidates, func(string) {})
}

type search struct {
	*Index
	SearchResult
	text     string
	rewrites []string
	limit    int
	ranking  *rank.Ranking
	since    time.Time
	// afterStage lets a benchmark look at the ranking on its way.
	afterStage func(stage string)
}

func (ix *Index) newSearch(text string, hits int) (*search, error) {
	switch n := utf8.RuneCountInString(text); {
	case strings.TrimSpace(text) == "":
		return nil, invalidf("the query is empty; give a name, a path or a few words")
	case n > MaxQueryCharacters:
		return nil, invalidf("the query has %d characters, and the limit is %d", n, MaxQueryCharacters)
	case hits < 1 || hits > MaxHits:
		return nil, invalidf("the number of hits must be from 1 to %d", MaxHits)
	}
	stages := Stages{
		RankingVersion: rank.Version, Models: ix.models.Versions, DenseScope: "lexical-pool",
		Seconds: map[string]float64{},
	}
	return &search{
		Index: ix, SearchResult: SearchResult{Hits: []Hit{}, Stages: stages}, text: text, limit: hits,
		since: time.Now(),
	}, nil
}

func (s *search) lap(stage string) {
	s.Stages.Seconds[stage] = time.Since(s.since).Round(time.Microsecond).Seconds()
	if s.afterStage != nil {
		s.afterStage(stage)
	}
	s.since = time.Now()
}

func (s *search) run(ctx context.Context, poolSize int, progress func(string)) (SearchResult, error) {
	plan := rank.NewPlan(s.text, s.rewrites)
	s.Queries, s.ranking = plan.Queries, rank.New(s.corpus, plan)
	var pool []int
	if len(s.corpus.Chunks) <= poolSize {
		pool, s.Stages.DenseScope = upTo(len(s.corpus.Chunks)), "corpus"
	} else if pool = chunksOf(s.ranking.Top(poolSize, nil)); len(pool) == 0 {
		return s.SearchResult, nil
	}
	s.lap("lexical")

	hits, err := s.hitsOf(ctx, pool)
	if err == nil {
		err = s.compare(ctx, pool, hits, progress)
	}
	if err != nil {
		return SearchResult{}, err
	}
	candidates := s.ranking.Top(max(s.Identity.Profile.Candidates, s.limit), pool)
	s.lap("dense")

	var texts []string
	for _, c := range candidates {
		h := hits[c.Chunk]
		h.focusOn(c.Name)
		first, end := h.excerpt(rerankCharacters)
		texts = append(texts, h.passage(first, end, rerankCharacters))
	}
	logits, err := s.models.Rerank(ctx, s.text, texts)
	if err != nil {
		return SearchResult{}, err
	}
	reranked := chunksOf(candidates)
	s.ranking.Vote(reranked, logits)
	for _, c := range s.ranking.Top(s.limit, reranked) {
		h := hits[c.Chunk]
		h.Reason = c.Reason
		h.Scores.BM25, h.Scores.Rerank = s.ranking.BM25[c.Chunk], logits[slices.Index(reranked, c.Chunk)]
		h.Scores.Fused, h.Scores.Structure, h.Scores.Final = c.Fused, c.Structure, c.Score
		s.Hits = append(s.Hits, *h)
	}
	s.Stages.Pool, s.Stages.Reranked = len(pool), len(reranked)
	s.lap("rerank")
	return s.SearchResult, nil
}

// compare is the dense stage. The text and each rewrite rank the pool once.
func (s *search) compare(ctx context.Context, pool []int, hits map[int]*Hit, progress func(string)) error {
	embedder := s.Identity.Profile.Embedder
	var texts []string
	for _, id := range pool {
		texts = append(texts, hits[id].passage(0, len(hits[id].lines), embedder.Characters))
	}
	for _, query := range append([]string{s.text}, s.rewrites...) {
		texts = append(texts, embedder.QueryPrefix+squeeze(query, embedder.Characters))
	}
	hashes, embedded, err := s.embed(ctx, texts, progress)
	if err != nil {
		return err
	}
	s.Stages.Embedded = embedded
	for i, query := range hashes[len(pool):] {
		scores, err := s.similarities(ctx, query, hashes[:len(pool)])
		if err != nil {
			return err
		}
		s.ranking.Vote(pool, scores)
		if i == 0 {
			for at, id := range pool {
				hits[id].Scores.Dense = scores[at]
			}
		}
	}
	return nil
}

func chunksOf(choices []rank.Choice) []int {
	ids := make([]int, len(choices))
	for i, c := range choices {
		ids[i] = c.Chunk
	}
	return ids
}

// hitsOf gives chunks their text.
func (ix *Index) hitsOf(ctx context.Context, ids []int) (map[int]*Hit, error) {
	var files []int
	for _, id := range ids {
		files = append(files, ix.corpus.Chunks[id].File)
	}
	texts, err := ix.texts(ctx, files)
	if err != nil {
		return nil, err
	}
	hits, lines := map[int]*Hit{}, map[int][]string{}
	for _, id := range ids {
		c := ix.corpus.Chunks[id]
		if lines[c.File] == nil {
			lines[c.File] = strings.Split(texts[c.File], "\n")
		}
		hits[id] = &Hit{
			Path: ix.corpus.Files[c.File].Path, StartLine: c.Start, EndLine: c.End, Symbol: c.Symbol,
			lines: lines[c.File][c.Start-1 : c.End],
		}
	}
	return hits, nil
}

// passage is what a model reads of some of a hit's lines.
func (h *Hit) passage(first, end, characters int) string {
	return squeeze(h.Path+" "+strings.Join(h.lines[first:end], " "), characters)
}
