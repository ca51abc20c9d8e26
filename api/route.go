package api

import (
	"context"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const maxRequestBytes = 1 << 20

// ByID is the path parameter of a single thing.
type ByID struct {
	ID string `path:"id"`
}

// Paging are the query parameters of a list.
type Paging struct {
	Cursor string `query:"cursor" doc:"The value of next from the page before."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func operation(id, method, path, summary string) huma.Operation {
	return huma.Operation{
		OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: maxRequestBytes,
		Metadata: map[string]any{},
	}
}

func created(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusCreated
	return op
}

// reply is a response with a JSON body.
type reply[T any] struct{ Body T }

// route registers an operation that answers with JSON.
func route[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return &reply[Out]{out}, nil
	})
}

// deleteRoute registers a DELETE that answers with no body.
func deleteRoute(s *server, id, path, summary string, remove func(ctx context.Context, id string) error) {
	huma.Register(s.api, operation(id, http.MethodDelete, path, summary),
		func(ctx context.Context, in *ByID) (*struct{}, error) {
			if err := remove(ctx, in.ID); err != nil {
				return nil, s.problem(ctx, err)
			}
			return nil, nil
		})
}

// upload is an input that takes its body as a stream, without the limit of JSON requests.
type upload struct{ file io.Reader }

// Resolve implements [huma.Resolver].
func (in *upload) Resolve(ctx huma.Context) []error {
	in.file = ctx.BodyReader()
	return nil
}

// uploadRoute registers a POST whose input is, or embeds, an [upload].
func uploadRoute[In, Out any](
	s *server, op huma.Operation, mediaType, about string, handle func(context.Context, *In) (Out, error),
) {
	route(s, op, handle)
	// Documented afterwards, or Huma would read the body itself.
	s.api.OpenAPI().Paths[op.Path].Post.RequestBody = &huma.RequestBody{
		Required: true, Description: about, Content: binaryContent(mediaType),
	}
}

// servedFile is a response that is streamed. With a name, a browser saves it.
type servedFile struct {
	name  string
	write func(io.Writer) error
}

// fileRoute registers an operation that answers with a file.
func fileRoute[In any](
	s *server, op huma.Operation, contentType string, open func(context.Context, *In) (servedFile, error),
) {
	mediaType, _, _ := strings.Cut(contentType, ";")
	op.Responses = map[string]*huma.Response{"200": {Description: "The file.", Content: binaryContent(mediaType)}}
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		file, err := open(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(out huma.Context) {
			out.SetHeader("Content-Type", contentType)
			out.SetHeader("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
			if file.name != "" {
				out.SetHeader("Content-Disposition",
					mime.FormatMediaType("attachment", map[string]string{"filename": file.name}))
			}
			if err := file.write(out.BodyWriter()); err != nil {
				if ctx.Err() == nil {
					s.Log.WarnContext(ctx, "a download was cut short", "route", op.Path, "error", err)
				}
				// A body that ended cleanly would pass for the whole file.
				panic(http.ErrAbortHandler)
			}
		}}, nil
	})
}

func binaryContent(mediaType string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
}
