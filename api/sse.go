package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Huma's own sse package answers 200 before the handler runs, so it could not
// refuse an unknown run.

const (
	keepAliveEvery = 15 * time.Second
	writeLimit     = time.Minute
)

// streaming documents an operation as server-sent events, each holding one T.
func streaming[T any](s *server, op huma.Operation) huma.Operation {
	data := &huma.Schema{Type: huma.TypeString, Extensions: map[string]any{
		"contentMediaType": "application/json",
		"contentSchema":    s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, ""),
	}}
	event := &huma.Schema{Type: huma.TypeObject, Required: []string{"data"}, Properties: map[string]*huma.Schema{
		"id": {Type: huma.TypeString}, "data": data,
	}}
	op.Responses = map[string]*huma.Response{"200": {
		Description: "Server-sent events, each of this schema. Its data is one JSON object.",
		Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: event}},
	}}
	return op
}

func eventStream(body func(context.Context, *eventWriter)) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Cache-Control", "no-store")
		out := &eventWriter{w: w, control: http.NewResponseController(w)}
		if out.flush() == nil {
			body(ctx.Context(), out)
		}
	}}
}

type eventWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
	pending bool
}

// send writes an event, with its id unless that is 0. flush reports a failure.
func (e *eventWriter) send(id int64, value any) {
	e.control.SetWriteDeadline(time.Now().Add(writeLimit)) //nolint:errcheck // then a write may wait longer
	if id != 0 {
		fmt.Fprintf(e.w, "id: %d\n", id)
	}
	data, _ := json.Marshal(value) // our own plain structs
	fmt.Fprintf(e.w, "data: %s\n\n", data)
	e.pending = true
}

// sendNow sends an event without an id, in a stream that cannot be resumed.
func (e *eventWriter) sendNow(value any) {
	e.send(0, value)
	e.flush() //nolint:errcheck // a client that has gone cancels the context
}

// flush sends what was written, or else a comment that keeps proxies from hanging up.
func (e *eventWriter) flush() error {
	e.control.SetWriteDeadline(time.Now().Add(writeLimit)) //nolint:errcheck // as above
	defer e.control.SetWriteDeadline(time.Time{})          //nolint:errcheck // as above
	if !e.pending {
		fmt.Fprint(e.w, ":\n\n")
	}
	e.pending = false
	return e.control.Flush()
}
