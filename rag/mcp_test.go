package rag

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"assay/plugins/slow"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assay/rag/chunk"
	"assay/rag/ragtest"
)

func dial(t *testing.T, handler http.Handler) *mcp.ClientSession {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: server.URL}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

// call takes pairs of an argument's name and its value.
func call(t *testing.T, session *mcp.ClientSession, tool string, pairs ...any) string {
	arguments := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i].(string)] = pairs[i+1]
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "error: " + err.Error()
	} else if result.IsError {
		return "error: " + result.Content[0].(*mcp.TextContent).Text
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestTools(t *testing.T) {
	slow.Test(t)
	engine, light := New(newDatabase(t), manager), ragtest.Profile(t, "light")
	ix := ensure(t, engine, newSource(t, shop), chunk.AST, light)
	everyone := dial(t, engine.Handler())
	require.Contains(t, call(t, everyone, SearchTool, "query", "round_price"),
		"shop/money.py:1-2\n```\ndef round_price(x):")
	other := ensure(t, engine, newSource(t, map[string]string{"Bank.java": "class Bank {}"}), chunk.Window, light)
	require.Contains(t, call(t, everyone, "list_indexes"), other.Key)
	require.Contains(t, call(t, everyone, SearchTool, "query", "Bank"), "there are 2 indexes")
	require.Contains(t, call(t, everyone, SearchTool, "query", "Bank", "index", other.Key), "class Bank")
	require.Contains(t, call(t, everyone, SearchTool, "query", "Bank", "index", "%"), "no such index")

	var calls []Call
	opts := ToolOptions{OnCall: func(c Call) { calls = append(calls, c) }}
	bound := dial(t, ix.Handler(t.Context(), opts))
	tools, err := bound.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, tools.Tools, 2)
	require.Equal(t, "shop/cart.py:5-5\n```\n    return round_price(sum(prices))\n```\n\nThe file has 5 lines.",
		call(t, bound, "read_range", "path", "/workspace/shop/cart.py", "startLine", 5, "endLine", 99))
	require.Contains(t, call(t, bound, SearchTool, "query", "Bank", "index", other.Key), "error: ")
	require.Contains(t, call(t, bound, "find_references", "name", "total"), "error: ")
	require.Contains(t, call(t, bound, "read_range", "path", "../Bank.java"), "the index has no file")
	require.Contains(t, call(t, bound, "read_range", "path", "shop/cart.py", "startLine", 9), "has 5 lines")
	require.Len(t, calls, 5)
	for i, c := range calls {
		require.Equal(t, i > 0, c.Failed)
		require.False(t, c.Broken)
	}

	opts.Navigation = true
	bound = dial(t, ix.Handler(t.Context(), opts))
	require.Equal(t, "shop/money.py:6-7\n```\n    def open(self):\n        pass\n```\n\nFound: 1.",
		call(t, bound, "find_definition", "name", "money.Till.open"))
	require.Equal(t, "Found: 0.", call(t, bound, "find_definition", "name", "Cart.open"))
	require.Equal(t, "shop/cart.py:1: from shop.money import round_price\n"+
		"shop/cart.py:5: return round_price(sum(prices))\nshop/money.py:1: def round_price(x):\nFound: 3.",
		call(t, bound, "find_references", "name", "round_price"))
	require.Contains(t, call(t, bound, "find_references", "name", "a b"), "is not a name")
}
