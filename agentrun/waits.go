package agentrun

import (
	"fmt"
	"time"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

// noteWait tells whoever watches that the agent waits for the provider, and why.
func (a *attempt) noteWait(w gateway.Wait) {
	length := max(w.Length.Round(time.Second), time.Second)
	text := fmt.Sprintf("waiting %s for the provider, off the agent's clock: %s", length, w.Error)
	a.events.add(sdk.EventModelWait, map[string]any{
		"seconds": w.Length.Seconds(), "cause": string(w.Cause), "text": text,
	})
}

// isAside knows a request that the agent's manifest calls no part of its work.
func (t *transcript) isAside(system, lastUser string) bool {
	return t.aside != nil && (t.aside.MatchString(system) || t.aside.MatchString(lastUser))
}
