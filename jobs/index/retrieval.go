// Package index builds and searches retrieval's indexes for benchmarks' tasks, outside any run.
package index

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/jobs/domain"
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

// Profile finds a profile, or the default if name is empty, and returns its name too.
func (r Retrieval) Profile(name string) (string, models.Profile, error) {
	name = cmp.Or(name, r.Default)
	p, known := r.Profiles[name]
	if !known {
		return name, p, fmt.Errorf("unknown retrieval profile %.100q; valid: %s",
			name, strings.Join(slices.Sorted(maps.Keys(r.Profiles)), ", "))
	}
	return name, p, nil
}

// ProfileState is a choice of models, and whether this server has them.
type ProfileState struct {
	ID      string
	Default bool
	State   string
	Detail  string
	models.Profile
}

// Describe lists the profiles. It starts nothing.
func (r Retrieval) Describe() []ProfileState {
	list := []ProfileState{}
	for _, name := range slices.Sorted(maps.Keys(r.Profiles)) {
		state, detail := r.Engine.Models.State(r.Profiles[name])
		list = append(list, ProfileState{name, name == r.Default, string(state), detail, r.Profiles[name]})
	}
	return list
}

// Provision returns the work of getting a profile's models, or a [domain.Refusal].
func (r Retrieval) Provision(name string) (func(context.Context, library.Progress) error, error) {
	_, profile, err := r.Profile(name)
	if err != nil {
		return nil, domain.Refuse("profile", err)
	}
	return func(ctx context.Context, progress library.Progress) error {
		return r.Engine.Models.Provision(ctx, profile, progress)
	}, nil
}
