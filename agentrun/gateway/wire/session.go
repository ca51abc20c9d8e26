package wire

import (
	"cmp"
	"crypto/rand"
	"sync"
)

// Translator puts one trial's requests into the provider's format. It remembers what
// the provider wants back but the agent's format has no place for.
type Translator struct {
	mu sync.Mutex
	// past is for providers that speak Responses or Messages.
	past memory
	// reasoningField is where the provider puts reasoning, and so where it takes it back.
	reasoningField string
	// extras has an entry for every call id given to the agent.
	extras map[string]extra
	// given has the calls of Chat Completions that were passed through, by id.
	given    map[string][]givenCall
	learned  learned
	textOnly bool
}

// extra holds signatures over a model's reasoning, without which it refuses to go on.
type extra struct {
	details []object
	content node
}

// claimID keeps the provider's id for a call unless it is missing or was used
// before. Some servers number from zero in each answer, and agents go by id.
func (t *Translator) claimID(id string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, used := t.extras[id]; used || id == "" {
		id = "call_" + rand.Text()
	}
	if t.extras == nil {
		t.extras = map[string]extra{}
	}
	t.extras[id] = extra{}
	return id
}

func (t *Translator) remember(d *decoder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reasoningField = cmp.Or(d.reasoningField, t.reasoningField)
	for _, call := range d.calls {
		t.extras[call.id] = extra{details: d.details, content: call.extra}
	}
}
