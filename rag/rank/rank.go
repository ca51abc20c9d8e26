// Package rank orders the chunks of a corpus for a text.
//
// A chunk's relevance is the reciprocal-rank fusion of lists: one from BM25
// for each query of the [Plan], and those that models add by [Ranking.Vote].
// Relevance alone returns twelve chunks around one definition. So
// [Ranking.Top] also weighs what a file has to do with the names and paths in
// the text, and takes the best chunk of each file before a second of any.
// Nothing here knows which chunker made the chunks.
package rank

import (
	"cmp"
	"math"
	"slices"

	"assay/plugins/lang"
	"assay/rag/corpus"
)

// Version changes with the planner and the ranking.
const Version = 1

// depth is how far down a BM25 list a chunk still gets a vote.
const depth = 1000

// Ranking is one retrieval under way.
type Ranking struct {
	corpus *corpus.Corpus
	plan   Plan
	// BM25 has each chunk's score for the prose.
	BM25 []float64
	// votes are the sums of reciprocal ranks.
	votes []float64
	// paths has the files that each path in the plan may mean.
	paths []pathMatch
}

// New runs the plan's queries through BM25.
func New(c *corpus.Corpus, plan Plan) *Ranking {
	r := &Ranking{corpus: c, plan: plan, votes: make([]float64, len(c.Chunks))}
	for i, q := range plan.Queries {
		scores := c.BM25(corpus.Terms(q.Text))
		weight := 1.0
		if q.Kind == "paths" {
			weight = pathsVote
		}
		if i == 0 {
			r.BM25 = scores
		}
		r.vote(Best(scores, depth), weight)
	}
	r.matchPaths()
	return r
}

// Best returns the numbers of the n highest scores above zero, highest first.
func Best(scores []float64, n int) (ids []int) {
	floor := 0.0
	cut := func() {
		slices.SortFunc(ids, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
		if len(ids) > n {
			ids, floor = ids[:n], scores[ids[n]]
		}
	}
	for id, score := range scores {
		if score > floor {
			ids = append(ids, id)
		}
		if len(ids) > 2*n {
			cut()
		}
	}
	cut()
	return ids
}

func (r *Ranking) vote(list []int, weight float64) {
	for place, id := range list {
		r.votes[id] += weight / (rankOffset + float64(place+1))
	}
}

// Vote fuses in a model's scores for some chunks.
func (r *Ranking) Vote(ids []int, scores []float64) {
	order := make([]int, len(ids))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for i, at := range order {
		order[i] = ids[at]
	}
	r.vote(order, 1)
}

// Fused returns each chunk's relevance so far, of which the highest is 1.
func (r *Ranking) Fused() []float64 {
	top := math.SmallestNonzeroFloat64
	for _, v := range r.votes {
		top = max(top, v)
	}
	relevance := make([]float64, len(r.votes))
	for id, v := range r.votes {
		relevance[id] = v / top
	}
	return relevance
}

// Choice is a chunk in its place.
type Choice struct {
	Chunk int
	// Fused is its relevance, Structure its file's link to the text's names and paths, and Score what orders it.
	Fused, Structure, Score float64
	// Reason is the strongest such link, and Name the name that the chunk defines or mentions. Either may be "".
	Reason, Name string
}

// Top returns the best n chunks, of which no two overlap. If among is not nil, it chooses only from those.
func (r *Ranking) Top(n int, among []int) []Choice {
	relevance := r.Fused()
	t := r.structureOf(relevance)
	allowed := map[int]bool{}
	files := make([]float64, len(t.files))
	for _, id := range among {
		allowed[id] = true
		files[r.corpus.Chunks[id].File] = 1
	}
	for f := range files {
		if among == nil || files[f] > 0 {
			files[f] = t.files[f].sum + forRelevance*t.relevance[f]
		}
	}

	var choices []Choice
	for _, f := range Best(files, n) {
		file := r.corpus.Files[f]
		fit := make([]float64, file.End-file.First)
		for i := range fit {
			if id := file.First + i; among == nil || allowed[id] {
				// A class has all that its methods have, and the method is the better answer.
				fit[i] = (t.chunks[id].sum + relevance[id]/2 + 1e-6) / (1 + float64(r.corpus.Chunks[id].Len())/200)
			}
		}
		first, order := len(choices), Best(fit, len(fit))
		for _, i := range order {
			id, taken := file.First+i, choices[first:]
			if len(taken) == n || (len(taken) > 0 && t.chunks[id].sum+relevance[id] == 0) {
				break
			}
			if !slices.ContainsFunc(taken,
				func(c Choice) bool { return Repeats(r.corpus.Chunks[c.Chunk].Span, r.corpus.Chunks[id].Span) }) {
				score := files[f] * fit[i] / fit[order[0]]
				if len(taken) > 0 {
					// Another use of a name is worth more than a guess at another file, and less than its first use
					// there.
					score = min(score, max(score*secondChunk/float64(len(taken)),
						anotherUse*min(t.chunks[id].largest, files[f])/math.Sqrt(float64(len(taken)))))
				}
				choices = append(choices, Choice{
					id, relevance[id], t.files[f].sum, score, t.files[f].reason, t.chunks[id].reason,
				})
			}
		}
	}
	slices.SortStableFunc(choices, func(a, b Choice) int { return cmp.Compare(b.Score, a.Score) })
	return choices[:min(n, len(choices))]
}

// Repeats reports whether most of one span is in the other. Neighbouring windows
// share less, and each may hold lines that no other hit could deliver.
func Repeats(a, b lang.Span) bool {
	return 2*(min(a.End, b.End)-max(a.Start, b.Start)+1) > min(a.Len(), b.Len())
}
