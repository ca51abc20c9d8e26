package api

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"assay/agentrun/workspace"
	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/viewer"
)

// ByName names one of a trial's artifacts.
type ByName struct {
	ByID
	Name string `path:"name" doc:"As in the trial's artifacts. Its slashes may be escaped or not."`
}

// Diff is a trial's change, for people to read. The artifact has its exact bytes.
type Diff struct {
	Patch     string `json:"patch"`
	Live      bool   `json:"live" doc:"The agent is still at work."`
	Available bool   `json:"available" doc:"False if there is neither a workspace nor a stored patch."`
	Truncated bool   `json:"truncated" doc:"It is over 8 MiB, and a part is left out."`
}

// File is one path of a trial's repository, with the agent's change.
type File struct {
	Path string `json:"path"`
	Live bool   `json:"live" doc:"The agent is still at work."`
	workspace.Node
}

// TerminalChunk is a piece of an agent's terminal.
type TerminalChunk struct {
	Offset  int64  `json:"offset" doc:"Where in terminal.log its data starts. The event's id is where it ends."`
	Data    []byte `json:"data"`
	Session string `json:"session" doc:"It changes if the agent starts again after a fault. What came before is then void; ask again from 0."`
	Ended   bool   `json:"ended" doc:"This is the last event."`
}

func (s *server) addEvidence() {
	download(s, operation("getArtifact", http.MethodGet, "/api/trials/{id}/artifacts/{name}",
		"Download one of a trial's artifacts, or what there is of it so far"),
		func(ctx context.Context, in *ByName) (result.Artifact, io.ReadSeekCloser, error) {
			return s.Runs.Viewer.Artifact(ctx, in.ID, in.Name)
		})
	download(s, operation("getEarlierArtifact", http.MethodGet, "/api/trials/{id}/tries/{try}/artifacts/{name}",
		"Download an artifact of an earlier try"),
		func(ctx context.Context, in *struct {
			ByName
			Try int `path:"try"`
		},
		) (result.Artifact, io.ReadSeekCloser, error) {
			return s.Runs.Viewer.EarlierArtifact(ctx, in.ID, in.Try, in.Name)
		})
	route(s, operation("getDiff", http.MethodGet, "/api/trials/{id}/diff",
		"Get a trial's change, while its agent works or afterwards"),
		func(ctx context.Context, in *ByID) (Diff, error) {
			diff, err := s.Runs.Viewer.Diff(ctx, in.ID)
			return Diff(diff), err
		})
	route(s, operation("getFile", http.MethodGet, "/api/trials/{id}/files",
		"Get a folder or a file of a trial's repository, with the agent's change"),
		func(ctx context.Context, in *struct {
			ByID
			Path string `query:"path" maxLength:"4096" doc:"The default is the top folder."`
		},
		) (File, error) {
			file, err := s.Runs.Viewer.File(ctx, in.ID, in.Path)
			return File(file), err
		})
	huma.Register(s.api,
		streaming[TerminalChunk](s, operation("followTerminal", http.MethodGet, "/api/trials/{id}/terminal",
			"Follow an agent's terminal, while it works or afterwards")), s.followTerminal)
}

// download registers an operation that answers with a file, or with a Range of it.
func download[In any](
	s *server, op huma.Operation, open func(context.Context, *In) (result.Artifact, io.ReadSeekCloser, error),
) {
	content := binaryContent("application/octet-stream")
	content["text/plain"] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	// JSON files too. Under their own type, generated clients would decode them.
	content["*/*"] = &huma.MediaType{}
	problem := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[huma.ErrorModel](), true, "")
	op.Responses = map[string]*huma.Response{
		"200": {Description: "The file's bytes.", Content: content},
		"206": {Description: "The part that a Range header asks for.", Content: content},
		"default": {
			Description: "Error", Content: map[string]*huma.MediaType{"application/problem+json": {Schema: problem}},
		},
	}
	handle := func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		a, body, err := open(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			defer body.Close()
			r, w := humago.Unwrap(ctx)
			w.Header().Set("Content-Type", artifacts.ContentType(a.Name))
			w.Header().Set("Content-Security-Policy", "sandbox")
			w.Header().Set("Cache-Control", "private, no-cache")
			if a.SHA256 != "" {
				w.Header().Set("ETag", `"`+a.SHA256+`"`)
			}
			http.ServeContent(w, r, "", time.Time{}, body)
		}}, nil
	}
	huma.Register(s.api, op, handle)
	// OpenAPI cannot say that a parameter may hold plain slashes.
	op.OperationID, op.Path, op.Hidden = op.OperationID+"ByPath", op.Path[:len(op.Path)-1]+"...}", true
	huma.Register(s.api, op, handle)
}

func (s *server) followTerminal(ctx context.Context, in *struct {
	ByID
	After  int64 `header:"Last-Event-ID" minimum:"0" doc:"Resume at this byte. It outranks the other two."`
	Offset int64 `query:"offset" minimum:"0" doc:"Start at this byte."`
	Tail   int64 `query:"tail" minimum:"0" doc:"Start this many bytes before the present end."`
},
) (*huma.StreamResponse, error) {
	if _, err := s.Runs.Results.Trial(ctx, in.ID); err != nil {
		return nil, s.problem(ctx, err)
	}
	offset := cmp.Or(in.After, in.Offset, -in.Tail)
	return eventStream(func(ctx context.Context, out *eventWriter) {
		var session string
		//nolint:errcheck // after a failure the client reconnects, and resumes
		s.Runs.Viewer.Terminal(ctx, in.ID, offset, func(chunk viewer.TerminalChunk) error {
			if len(chunk.Data) > 0 || chunk.Ended || chunk.Session != session {
				out.send(chunk.Offset+int64(len(chunk.Data)), TerminalChunk(chunk))
			}
			session = chunk.Session
			return out.flush()
		})
	}), nil
}
