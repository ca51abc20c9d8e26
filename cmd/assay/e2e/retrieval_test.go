package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assay/openapi/client"
	"assay/rag/ragtest"
)

// searchOverMCP is an agent that lists its tools and searches once.
const searchOverMCP = `python - <<'E'
import json, os, urllib.request
for method, params in ("tools/list", {}), ("tools/call", {"name": "search_code", "arguments": {"query": "checkout"}}):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    print(urllib.request.urlopen(urllib.request.Request(os.environ["ASSAY_MCP_URL"], body, headers)).read().decode())
E`

// slowHub serves the machine's copy of the models to a home that has none, once it is released.
func slowHub(t *testing.T, h *home) (release func()) {
	machine := ragtest.Manager(t, ragtest.Options())
	require.NoError(t, machine.Provision(t.Context(), ragtest.Profile(t, "light"), func(string) {}))
	machine.Close()
	open := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-open
		http.ServeFile(w, r, filepath.Join(machine.Dir, "hub", strings.Replace(r.URL.Path, "/resolve/", "/", 1)))
	}))
	release = sync.OnceFunc(func() { close(open) })
	t.Cleanup(func() { release(); hub.Close() })
	h.env = append(h.env, "HF_ENDPOINT="+hub.URL)
	h.write("config.yaml", fmt.Sprintf("retrieval: {modelDir: %q}\n", filepath.Join(h.dir, "models")))
	return release
}

func TestRetrieval(t *testing.T) {
	h := newHome(t)
	release := slowHub(t, h)
	// The worker shares no memory with the API.
	h.serve("--role", "agent,evaluator")
	s := h.serve("--role", "api,scheduler")
	h.env = append(h.env, "ASSAY_URL="+s.url)
	s.refused("needs a client for MCP, which the agent noop lacks", toy("--agent", "noop", "--setup", "s2_rag_ast")...)
	s.refused("retrieval is for the setups", toy("--agent", "noop", "--navigation")...)
	s.refused("valid: light, study",
		toy("--agent", "command", "--command", "true", "--setup", "s2_rag_ast", "--profile", "heavy")...)
	require.Contains(t, h.ok(h.campaign("agents: [command]\ncommand: x\nsetups: [s2_rag_ast]", "--dry-run")...),
		`"refusal": null`)
	require.Empty(t, h.glob("models"), "nobody has asked for them")

	const request = `{"benchmark": "toy", "agent": "command", "command": "true", "setup": "s2_rag_ast"}`
	require.Contains(t, s.expect(http.StatusUnprocessableEntity, "POST", "/api/runs", request),
		"the retrieval models are not there yet")
	require.Contains(t, s.get("/api/retrieval/profiles"), `"state":"provisioning"`)
	require.Nil(t, s.shell(`test -z "$ASSAY_MCP_URL" && `+rename, "--stages", quick).RetrievalIndexKey)
	release()

	byTree := s.shell(searchOverMCP, "--setup", "s2_rag_ast", "--stages", quick)
	require.Equal(t, "conformant true", compliance(byTree))
	require.EqualValues(t, 1, *byTree.RetrievalInvocations)
	injected, prompt := s.artifact(byTree, "retrieval/context.md"), s.artifact(byTree, "prompt.md")
	require.True(t, strings.HasPrefix(injected, "shop.py:1-5\n```\ndef _total(prices):"), injected)
	require.EqualValues(t, len(injected), *byTree.RetrievalInjectedCharacters)
	require.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))), *byTree.Provenance.PromptSha256)
	require.NotContains(t, s.artifact(byTree, "terminal.log"), "find_references")
	for name, want := range map[string]string{
		"queries.json": `"identifiers"`, "hits.json": `"rerank"`, "provenance.json": *byTree.RetrievalIndexKey,
		"calls.jsonl": "def checkout",
	} {
		require.Contains(t, s.artifact(byTree, "retrieval/"+name), want)
	}

	byWindow := s.shell("true", "--setup", "s2_rag_naive", "--stages", quick)
	require.Equal(t, "setup_not_exercised false", compliance(byWindow))
	require.Zero(t, *byWindow.RetrievalInvocations)
	require.NotEqual(t, *byTree.RetrievalIndexKey, *byWindow.RetrievalIndexKey)
	require.Equal(t, strings.TrimSuffix(prompt, injected)+s.artifact(byWindow, "retrieval/context.md"),
		s.artifact(byWindow, "prompt.md"), "only the hits differ")
	require.Contains(t, s.artifact(s.shell(searchOverMCP, "--setup", "s2_rag_ast", "--navigation", "--stages",
		quick), "terminal.log"), "find_references")

	shown := parse[struct{ Items []client.TaskHits }](t,
		s.ok("retrieve", "--benchmark", "toy", "--task", "shop/*", "--json")).Items[0]
	require.Equal(t, injected, shown.Context)
	require.Zero(t, shown.Stages.Embedded)

	index := "/api/indexes/" + *byTree.RetrievalIndexKey
	s.expect(http.StatusNoContent, "DELETE", index, "")
	s.expect(http.StatusNotFound, "GET", index, "")
	require.Len(t, parse[client.IndexList](t, s.get("/api/indexes")).Items, 1)
	require.Contains(t, s.expect(http.StatusCreated, "POST", "/api/indexes", `{"benchmark": "toy"}`),
		*byTree.RetrievalIndexKey)
	require.Contains(t, s.expect(http.StatusUnprocessableEntity, "POST", index+"/search", `{"query": " "}`),
		"the query is empty")
	require.Contains(t, s.expect(http.StatusUnprocessableEntity, "POST", "/api/indexes",
		`{"benchmark": "toy", "setup": "s1"}`), "has no retrieval")

	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: s.client()}, nil)
	require.NoError(t, err)
	defer session.Close()
	found, err := session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "search_code", Arguments: arguments{"index": byTree.RetrievalIndexKey, "query": "_total"},
	})
	require.NoError(t, err)
	require.Contains(t, marshal(found.StructuredContent), `"path":"shop.py"`)
}

func TestAblationNeedsNoDatabase(t *testing.T) {
	h := newHome(t)
	rows := parse[struct{ Items []client.Strategy }](t, h.ok("ablation", "--benchmark", "toy", "--json")).Items
	require.Len(t, rows, 4)
	require.Equal(t, "ast 100 100", fmt.Sprint(rows[0].Strategy, " ", *rows[0].Integrity, *rows[0].Purity))
	require.Less(t, *rows[2].Purity, 60.0)
	require.Empty(t, h.glob("services"))

	h.write("config.yaml", "retrieval: {profiles: {light: {reranker: {ollama: other}}}}\n")
	h.refused("retrieval.profiles.light.reranker takes hub or path", "ablation", "--benchmark", "toy")
}
