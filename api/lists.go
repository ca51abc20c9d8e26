package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// emptyList is what a request is told about a list with nothing in it. A script
// whose filter matched nothing must not get the default, which is often everything.
const emptyList = "the list is empty; give at least one value, or leave an optional list out for its default"

// refuseEmptyLists does for a query's lists what minItems does for a body's.
// Huma takes an empty parameter for one that is absent.
func (s *server) refuseEmptyLists(ctx huma.Context, next func(huma.Context)) {
	address := ctx.URL()
	query := address.Query()
	for _, p := range ctx.Operation().Parameters {
		if p.In == "query" && p.Schema.Type == huma.TypeArray && query.Has(p.Name) &&
			strings.Join(query[p.Name], "") == "" {
			detail := &huma.ErrorDetail{Location: "query." + p.Name, Message: emptyList}
			//nolint:errcheck // nobody to tell
			huma.WriteErr(s.api, ctx, http.StatusUnprocessableEntity, p.Name+": "+emptyList, detail)
			return
		}
	}
	next(ctx)
}

// convert gives each item another type. The list is never nil, which JSON would show as null.
func convert[From, To any](items []From, each func(From) To) []To {
	list := make([]To, len(items))
	for i, item := range items {
		list[i] = each(item)
	}
	return list
}
