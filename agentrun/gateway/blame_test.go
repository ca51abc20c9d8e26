package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

// ask is a streamed request whose conversation has gone through so many tool calls.
func ask(system, tool string, turns int, users ...string) string {
	messages := []string{fmt.Sprintf(`{"role":"system","content":%q},{"role":"user","content":%q}`, system, users[0])}
	for i := range turns {
		messages = append(messages, fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":"%s%d","type":"function",`+
			`"function":{"name":"sh","arguments":"{}"}}]},{"role":"tool","tool_call_id":"%[1]s%[2]d","content":"ok"}`,
			system, i))
	}
	for _, text := range users[1:] {
		messages = append(messages, fmt.Sprintf(`{"role":"user","content":%q}`, text))
	}
	tools := ""
	if tool != "" {
		tools = fmt.Sprintf(`"tools":[{"type":"function","function":{"name":%q}}],`, tool)
	}
	return `{"stream":true,` + tools + `"messages":[` + strings.Join(messages, ",") + `]}`
}

func TestOnlyItsRepeatMakesUpForAFailedRequest(t *testing.T) {
	task := func(turns int, more ...string) string {
		return ask("main", "sh", turns, append([]string{"rename it"}, more...)...)
	}
	title, summary := ask("titles", "", 0, "rename it"), task(1, "sum up")
	subagent := ask("helper", "read", 0, "rename it")
	ok, bad := hello(), failure(400, "messages.2: property 'refusal' is unsupported")
	cut := stream(`{"choices":[{"delta":{"content":"h"}}]}`)
	garbled := stream(
		`{"choices":[{"delta":{"tool_calls":[{"id":"main0","function":{"name":"sh","arguments":"{\"a"}}]},`+
			`"finish_reason":"tool_calls"}]}`, "[DONE]")
	blank := stream(`{"choices":[{"delta":{"content":""},"finish_reason":"stop"}]}`, "[DONE]")
	unreadable, empty := failure(400, "invalid tool call arguments"), failure(400,
		"text content blocks must be non-empty")
	filtered := reply(400, `{"error":{"code":"content_filter"}}`)
	stopped := stream(`{"choices":[{"delta":{"content":"h"}}]}`, filteredMidway)
	type step struct {
		request string
		reply   http.Handler
	}
	for name, c := range map[string]struct {
		steps  []step
		failed bool
	}{
		"the second call":            {[]step{{task(0), ok}, {task(1), bad}}, true},
		"then a title":               {[]step{{task(0), ok}, {task(1), bad}, {title, ok}}, true},
		"then a sub-agent":           {[]step{{task(0), bad}, {subagent, ok}}, true},
		"then a summary, no tools":   {[]step{{task(1), bad}, {ask("main", "", 1, "rename it", "sum up"), ok}}, true},
		"then a title's overflow":    {[]step{{task(1), bad}, {title, failure(400, overflowed)}}, true},
		"then it starts over":        {[]step{{task(0), ok}, {task(1), bad}, {task(0), ok}}, true},
		"a sub-agent, done without":  {[]step{{task(0), ok}, {subagent, bad}, {task(1), ok}}, true},
		"a summary, done without":    {[]step{{task(1), ok}, {summary, bad}, {task(2), ok}}, true},
		"a cut sub-agent":            {[]step{{task(0), ok}, {subagent, cut}, {task(1), ok}}, true},
		"one of two is repeated":     {[]step{{subagent, bad}, {task(1), bad}, {task(1), ok}}, true},
		"a filtered request":         {[]step{{task(0), ok}, {task(1), filtered}}, true},
		"refused by a finish reason": {[]step{{task(1), stream(unsigned, "[DONE]")}}, true},
		"good arguments, refused":    {[]step{{task(0), ok}, {task(1), unreadable}}, true},
		"the agent's own blank":      {[]step{{task(0), ok}, {task(1), empty}}, true},
		"garbled, but another flaw":  {[]step{{task(0), garbled}, {task(1), bad}}, true},

		"repeated":                {[]step{{task(1), bad}, {title, ok}, {task(1), ok}}, false},
		"repeated with a nudge":   {[]step{{task(1), cut}, {task(1, "go on"), ok}}, false},
		"repeated, rearranged":    {[]step{{ask("x", "sh", 0, "a\nb"), bad}, {ask("y", "sh", 0, "b\na"), ok}}, false},
		"repeated, and too long":  {[]step{{task(1), cut}, {task(1), failure(400, overflowed)}}, false},
		"a summary, made later":   {[]step{{summary, bad}, {task(2), ok}, {task(2, "sum up"), ok}}, false},
		"too much put in at once": {[]step{{task(0, strings.Repeat("a file ", 99)), failure(400, overflowed)}}, false},
		"an empty reply":          {[]step{{task(0), blank}}, false},
		"garbled, and sent back":  {[]step{{task(0), garbled}, {task(1), unreadable}}, false},
		"empty, and sent back":    {[]step{{task(0), blank}, {task(0, "go on"), empty}}, false},
		"filtered while it wrote": {[]step{{task(0), stopped}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			var replies []http.Handler
			for _, s := range c.steps {
				replies = append(replies, s.reply)
			}
			upstream := inTurn(replies...)
			r := newRig(t, upstream)
			for _, s := range c.steps {
				r.chat(s.request)
			}
			require.Len(t, upstream.seen(), len(c.steps))
			require.NoError(t, r.ended(), "the agent may yet repeat it")
			failure := r.Close().Failure
			require.Equal(t, c.failed, failure != "", failure)
		})
	}
}

const (
	unsigned = `{"choices":[{"delta":{},` +
		`"finish_reason":"stop","native_finish_reason":"MISSING_THOUGHT_SIGNATURE"}]}`
	filteredMidway = `{"error":{"code":400,"message":"x","metadata":{"error_type":"content_policy_violation"}}}`
)

func TestAMalformedFunctionCallIsTheModelsAnswer(t *testing.T) {
	const usage = `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2}}`
	for _, stop := range []string{
		`"finish_reason":"error","native_finish_reason":"MALFORMED_FUNCTION_CALL"`,
		`"finish_reason":"error","native_finish_reason":"UNEXPECTED_TOOL_CALL"`,
		`"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"`,
		`"finish_reason":"malformed_function_call"`,
		`"finish_reason":"content_filter"`,
	} {
		for _, agent := range allWires {
			upstream := inTurn(stream(`{"choices":[{"delta":{"role":"assistant","content":""},`+stop+`}]}`, usage,
				"[DONE]"))
			r := newRig(t, upstream)
			status, _ := r.post(agent, `{"stream":true}`)
			a := r.Close()
			require.Empty(t, a.Failure, stop)
			require.Equal(t, http.StatusOK, status)
			require.Len(t, upstream.seen(), 1, "another try would be a second chance")
			require.EqualValues(t, 9, *a.Usage.TokensInput)
		}
	}
}

func TestARequestThatCannotBeTranslatedIsNotJudged(t *testing.T) {
	r := newRig(t, hello())
	r.post(sdk.WireResponses, `{"input":"task"}`)
	status, _ := r.post(sdk.WireResponses, `{"previous_response_id":"r","input":"more"}`)
	require.Equal(t, http.StatusBadRequest, status)
	require.Contains(t, r.Close().Failure, "previous_response_id")
}

func TestAnAgentThatKeepsBeingRefusedIsEnded(t *testing.T) {
	upstream := inTurn(hello(), failure(400, "bad role"))
	r := newRig(t, upstream)
	for i := range 30 {
		r.chat(ask("helper", "sh", 0, fmt.Sprintf("look at %d.py", i)))
	}
	require.ErrorIs(t, r.ended(), gateway.ErrProvider)
	require.Len(t, upstream.seen(), 21)
}

func TestAGarbledCallInAStreamReachesTheAgentAsOne(t *testing.T) {
	r := newRig(t, stream(`{"choices":[{"delta":{"role":"assistant"}}]}`, `{"error":{"code":"tool_use_failed"}}`))
	status, text := r.chat(withTools)
	require.Equal(t, http.StatusOK, status)
	require.Regexp(t, `(?s)^data: .*assistant.*tool_use_failed`, text)
	require.Empty(t, r.Close().Failure)
}

func TestALimitInTheMiddleOfOneAnswerPausesNoRun(t *testing.T) {
	r := newRig(t, stream(`{"choices":[{"delta":{"content":"h"}}]}`, `{"error":{"code":429,"message":"slow down"}}`))
	r.chat(withTools)
	a := r.Close()
	require.Contains(t, a.Failure, "slow down")
	require.True(t, a.Cause.Particular())
}
