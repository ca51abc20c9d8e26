package jobs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/jobs/library"
	"assay/rag"
	"assay/rag/models"
)

// Retrieval is what the retrieval setups need.
type Retrieval struct {
	Engine   *rag.Engine
	Profiles map[string]models.Profile
	// Default names the profile of a request that names none.
	Default string
	// At most Hits are injected, in at most Budget characters.
	Hits, Budget int
}

func (r Retrieval) profile(name string) (string, models.Profile, error) {
	name = cmp.Or(name, r.Default)
	p, known := r.Profiles[name]
	if !known {
		return name, p, fmt.Errorf("unknown retrieval profile %.100q; valid: %s",
			name, strings.Join(slices.Sorted(maps.Keys(r.Profiles)), ", "))
	}
	return name, p, nil
}

// RetrievalProfile is a choice of models, and whether this server has them.
type RetrievalProfile struct {
	ID      string `json:"id"`
	Default bool   `json:"default"`
	State   string `json:"state" doc:"absent, provisioning, failed or ready."`
	Detail  string `json:"detail" doc:"The latest progress, or the cause of the failure."`
	models.Profile
}

// Describe lists the profiles. It starts nothing.
func (r Retrieval) Describe() []RetrievalProfile {
	list := []RetrievalProfile{}
	for _, name := range slices.Sorted(maps.Keys(r.Profiles)) {
		state, detail := r.Engine.Models.State(r.Profiles[name])
		list = append(list, RetrievalProfile{name, name == r.Default, string(state), detail, r.Profiles[name]})
	}
	return list
}

// Provision returns the work of getting a profile's models, or a [Refusal].
func (r Retrieval) Provision(name string) (func(context.Context, library.Progress) error, error) {
	_, profile, err := r.profile(name)
	if err != nil {
		return nil, &Refusal{"profile", err}
	}
	return func(ctx context.Context, progress library.Progress) error {
		return r.Engine.Models.Provision(ctx, profile, progress)
	}, nil
}

// retrievalStatus has a row for the default profile, and for any other that has been asked for.
func (s *Service) retrievalStatus(context.Context) (rows []ServiceStatus) {
	for _, p := range s.Retrieval.Describe() {
		row := ServiceStatus{Name: "retrieval models (" + p.ID + ")", Status: StatusWaiting, Detail: p.Detail}
		switch models.State(p.State) {
		case models.Ready:
			row.Status, row.Detail = StatusOK, p.Embedder.Name()+", "+p.Reranker.Name()
		case models.Failed:
			row.Status = StatusProblem
		case models.Absent:
			row.Detail = "They are downloaded when retrieval is first asked for."
			if !p.Default {
				continue
			}
		}
		rows = append(rows, row)
	}
	return rows
}
