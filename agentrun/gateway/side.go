package gateway

import (
	"encoding/json"
	"net/http"
	"strings"

	"assay/plugins/sdk"
)

// serveSide answers what agents ask besides calls. None of it reaches the provider or the account.
func (g *Gateway) serveSide(w http.ResponseWriter, r *http.Request, format sdk.Wire) {
	type object = map[string]any
	// These are the fields of OpenAI's model and of Anthropic's together.
	id := g.opts.Model
	model := object{
		"id": id, "object": "model", "created": 0, "owned_by": g.opts.Provider, "type": "model", "display_name": id,
		"created_at": "1970-01-01T00:00:00Z",
	}
	var answer object
	switch asked := r.Method + " " + r.URL.Path; {
	case asked == "GET /v1/models":
		answer = object{"object": "list", "data": []object{model}, "has_more": false, "first_id": id, "last_id": id}
	case strings.HasPrefix(asked, "GET /v1/models/"):
		answer = model
	case asked == "POST /v1/messages/count_tokens", asked == "POST /v1/responses/input_tokens":
		body, ok := readBody(w, r, format)
		if !ok {
			return
		}
		// An estimate, for the agent's own planning.
		const bytesPerToken = 4
		answer = object{"input_tokens": len(body)/bytesPerToken + 1}
	default:
		refuse(w, format, http.StatusNotFound,
			"the gateway serves POST /v1/chat/completions, /v1/responses and /v1/messages")
		return
	}
	body, _ := json.Marshal(answer) // plain values
	writeJSON(w, http.StatusOK, body)
}
