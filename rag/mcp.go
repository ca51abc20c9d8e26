package rag

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/plugins/lang/languages"
)

// SearchTool is the name of the tool that every server has.
const SearchTool = "search_code"

const (
	// DefaultSearchHits is how many a search returns unless it is told.
	DefaultSearchHits = 8
	// MaxCalls bounds the work and the evidence that one agent can cause.
	MaxCalls         = 1000
	charactersPerHit = 1500
	maxRequestBytes  = 1 << 20
)

// Call is a call of a tool, once it has been answered.
type Call struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Answer is the text that the caller got, or the error.
	Answer string `json:"answer"`
	Failed bool   `json:"failed"`
	// Broken is true if it failed through no fault of the caller.
	Broken bool          `json:"broken"`
	Search *SearchResult `json:"search,omitempty"`
}

type callKey struct{}

// ToolOptions configure the server of one index.
type ToolOptions struct {
	// Navigation adds the tools for definitions and references.
	Navigation bool
	// OnCall hears of each call, before the caller gets its answer.
	OnCall func(Call)
}

// Handler serves MCP over this one index. Calls run one at a time, and end with ctx.
func (ix *Index) Handler(ctx context.Context, opts ToolOptions) http.Handler {
	t := newTools(func(context.Context, string) (*Index, error) { return ix, nil }, true)
	t.add(opts.Navigation)
	var oneAtATime sync.Mutex
	calls := 0
	t.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(callCtx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			asked, isCall := req.(*mcp.CallToolRequest)
			if !isCall || asked.Params == nil {
				return next(callCtx, method, req)
			}
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			calls++
			if calls > MaxCalls {
				return nil, fmt.Errorf("all %d calls are used; finish without another", MaxCalls)
			}
			call := &Call{Tool: cut(asked.Params.Name, 200), Arguments: asked.Params.Arguments}
			if len(call.Arguments) > MaxQueryCharacters {
				call.Arguments, _ = json.Marshal(cut(string(call.Arguments), MaxQueryCharacters)) // a string
			}
			callCtx, cancel := context.WithCancel(context.WithValue(callCtx, callKey{}, call))
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			result, err := next(callCtx, method, req)
			answer, ok := result.(*mcp.CallToolResult)
			if err != nil {
				call.Answer, call.Failed = cut(err.Error(), 1000), true
			} else if ok && len(answer.Content) == 1 {
				text := answer.Content[0].(*mcp.TextContent).Text
				call.Answer, call.Failed = cut(text, 2*maxAnswerCharacters), answer.IsError
			}
			opts.OnCall(*call)
			return result, err
		}
	})
	return t.handler()
}

// Handler serves MCP over every index.
func (e *Engine) Handler() http.Handler {
	t := newTools(func(ctx context.Context, key string) (*Index, error) {
		if key == "" {
			all, err := e.List(ctx)
			if err != nil {
				return nil, err
			} else if len(all) != 1 {
				return nil, invalidf("there are %d indexes; give the key of one as index, from list_indexes", len(all))
			}
			key = all[0].Key
		}
		return e.Open(ctx, key)
	}, false)
	t.add(true)
	mcp.AddTool(t.Server,
		readOnly("list_indexes", "List the indexed repositories, each with the key that the other tools take."),
		func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			all, err := e.List(ctx)
			return nil, map[string]any{"items": all}, err
		})
	return t.handler()
}

type tools struct {
	*mcp.Server
	open func(ctx context.Context, key string) (*Index, error)
	// singleIndex is true for an agent's tools. They take no index key, and answer only in text.
	singleIndex bool
}

func newTools(open func(context.Context, string) (*Index, error), singleIndex bool) *tools {
	server := mcp.NewServer(&mcp.Implementation{Name: "assay-retrieval", Version: fmt.Sprint(FormatVersion)}, nil)
	return &tools{server, open, singleIndex}
}

// handler keeps no sessions, so any process of a deployment can answer any request.
func (t *tools) handler() http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return t.Server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes, PropagateRequestCancellation: true,
		// The API checks Host and Origin itself, and with a token it allows a proxy on loopback.
		DisableLocalhostProtection: !t.singleIndex,
	})
}

func readOnly(name, description string) *mcp.Tool {
	return &mcp.Tool{
		Name: name, Description: description, Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false),
		},
	}
}

type inIndex struct {
	Index string `json:"index,omitempty" jsonschema:"The key of an index, from list_indexes. It may be left out if there is only one."`
}

func (in inIndex) key() string { return strings.TrimSpace(in.Index) }

type searchInput struct {
	inIndex
	Query string `json:"query" jsonschema:"Names, paths, or a description of the code or the change."`
	Limit int    `json:"limit,omitempty" jsonschema:"How many pieces of code to return, at most 12. The default is 8."`
}

type readInput struct {
	inIndex
	Path      string `json:"path" jsonschema:"From the root of the project."`
	StartLine int    `json:"startLine,omitempty" jsonschema:"Lines count from 1."`
	EndLine   int    `json:"endLine,omitempty" jsonschema:"It is included. At most 400 lines are returned."`
}

type nameInput struct {
	inIndex
	Name string `json:"name" jsonschema:"Such as parse, or Reader.parse."`
}

func (t *tools) add(navigation bool) {
	const untouched = " It shows the project as it was indexed, without later edits."
	addTool(t, SearchTool, "Search the project's "+languages.Names("and")+" code."+
		" For a name, it returns the definition and the code that uses it."+untouched,
		func(ctx context.Context, ix *Index, in searchInput, call *Call) (string, error) {
			found, err := ix.Search(ctx, in.Query, cmp.Or(min(in.Limit, MaxHits), DefaultSearchHits))
			if err != nil {
				return "", err
			}
			call.Search = &found
			return cmp.Or(Render(found.Hits, charactersPerHit*len(found.Hits)), "No code has any of those words."), nil
		})
	addTool(t, "read_range", "Read lines of a "+languages.Names("or")+" file."+untouched,
		func(ctx context.Context, ix *Index, in readInput, _ *Call) (string, error) {
			return ix.Read(ctx, in.Path, in.StartLine, in.EndLine)
		})
	if !navigation {
		return
	}
	addTool(t, "find_definition", "Show the functions, classes and variables of a name."+untouched,
		func(ctx context.Context, ix *Index, in nameInput, _ *Call) (string, error) {
			return ix.Definitions(ctx, in.Name)
		})
	addTool(t, "find_references", "List the lines that have a name, matched by its spelling."+untouched,
		func(ctx context.Context, ix *Index, in nameInput, _ *Call) (string, error) {
			return ix.References(ctx, in.Name)
		})
}

func addTool[In interface{ key() string }](
	t *tools, name, description string, answer func(context.Context, *Index, In, *Call) (string, error),
) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // the types above are plain
	}
	if t.singleIndex {
		delete(schema.Properties, "index")
	}
	tool := readOnly(name, description)
	tool.InputSchema = schema
	mcp.AddTool(t.Server, tool,
		func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			call, _ := ctx.Value(callKey{}).(*Call)
			call = cmp.Or(call, &Call{})
			ix, err := t.open(ctx, in.key())
			text := ""
			if err == nil {
				text, err = answer(ctx, ix, in, call)
			}
			if err != nil {
				call.Broken = !errors.As(err, &InputError{}) && ctx.Err() == nil
				return nil, nil, err
			}
			result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
			if !t.singleIndex && call.Search != nil {
				result.StructuredContent = map[string]any{"hits": call.Search.Hits, "text": text}
			}
			return result, nil, nil
		})
}
