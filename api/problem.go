package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"assay/jobs/domain"
	"assay/jobs/store"
)

// problem gives an error its HTTP status.
func (s *server) problem(ctx context.Context, err error) error {
	if known, ok := errors.AsType[huma.StatusError](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		where := "body."
		if refusal.Field == "cursor" {
			where = "query."
		}
		return huma.Error422UnprocessableEntity(err.Error(), &huma.ErrorDetail{
			Location: where + refusal.Field, Message: err.Error(),
		})
	}
	if conflict, ok := errors.AsType[*domain.FieldConflict](err); ok {
		return huma.Error409Conflict(err.Error(), &huma.ErrorDetail{
			Location: "body." + conflict.Field, Message: err.Error(),
		})
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, domain.ErrConflict):
		return huma.Error409Conflict(err.Error())
	case ctx.Err() == nil:
		s.Log.ErrorContext(ctx, "request failed", "error", err)
	}
	return huma.Error500InternalServerError(err.Error())
}

// explain rewrites Huma's "validation failed" to name the causes and the choices.
func explain(ctx huma.Context, _ string, v any) (any, error) {
	problem, ok := v.(*huma.ErrorModel)
	if !ok || problem.Detail != "validation failed" {
		return v, nil
	}
	const most = 10
	problem.Errors = problem.Errors[:min(most, len(problem.Errors))]
	var causes []string
	for _, e := range problem.Errors {
		e.Value = nil // it can be the whole request
		if e.Message == "unexpected property" {
			e.Message = "unknown field"
			if fields := bodyFields(ctx); len(fields) > 0 && strings.Count(e.Location, ".") == 1 {
				e.Message += "; valid: " + strings.Join(fields, ", ")
			}
		}
		if e.Message == "expected array length >= 1" {
			e.Message = emptyList
		}
		causes = append(causes, fmt.Sprintf("%.100s: %s", strings.TrimPrefix(e.Location, "body."), e.Message))
	}
	problem.Detail = strings.Join(causes, ". ")
	return problem, nil
}

func bodyFields(ctx huma.Context) []string {
	schema, _ := ctx.Operation().Metadata[bodySchemaKey].(*huma.Schema)
	if schema == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(schema.Properties))
}

const bodySchemaKey = "bodySchema"

// noteBodySchema lets explain find the fields of an operation's body.
func noteBodySchema(doc *huma.OpenAPI, op *huma.Operation) {
	if op.RequestBody != nil && op.RequestBody.Content["application/json"] != nil {
		ref := op.RequestBody.Content["application/json"].Schema.Ref
		op.Metadata[bodySchemaKey] = doc.Components.Schemas.SchemaFromRef(ref)
	}
}

func writeProblem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(huma.NewError(status, detail)) //nolint:errcheck // nobody to tell
}

func noRoute(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		other := r.Clone(r.Context())
		other.Method = method
		if _, pattern := mux.Handler(other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		writeProblem(w, http.StatusNotFound, "there is no such route; /openapi.json lists them")
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeProblem(w, http.StatusMethodNotAllowed, "this route takes "+strings.Join(allowed, ", "))
}
