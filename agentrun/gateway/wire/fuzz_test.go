package wire

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

// FuzzStream holds that whatever a provider streams, a translation of it reads back as the
// same answer, and that the request which gives it back is one that the provider takes.
func FuzzStream(f *testing.F) {
	for _, stream := range providerStreams {
		f.Add(stream)
		f.Add(stream[:len(stream)/2])
	}
	f.Add(deltas("length", `"content":"\n"`, `"tool_calls":[{"function":{"name":"patch","arguments":"{"}}]`,
		`"content":"late"`))
	for stream := range failedStreams {
		f.Add(stream + "\n\n")
	}
	for _, format := range signing {
		r, _ := Parse(format, []byte(requests[format]))
		_, _ = (&Translator{}).Translate(r, sdk.WireChat, pins)
		_, out, _ := run(r, interleaved)
		f.Add(out)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		for _, to := range formats {
			relay, _, _ := run(&Request{Wire: to}, stream)
			require.GreaterOrEqual(t, orZero(relay.Answer().Usage.Input), int64(0))
			for _, from := range formats {
				if from != to {
					roundTrip(t, from, to, stream)
				}
			}
		}
	})
}

var requests = map[sdk.Wire]string{
	sdk.WireChat: chatRequest, sdk.WireResponses: responsesRequest, sdk.WireMessages: messagesRequest,
}

func roundTrip(t *testing.T, from, to sdk.Wire, stream string) {
	translator := &Translator{}
	r, _ := translateTo(t, translator, from, to, requests[from])
	relay, out, failure := run(r, stream)
	if failure != nil || !relay.Finished() || !utf8.ValidString(stream) {
		return
	}
	sent := relay.Answer()
	got, _ := relayAll(t, &Request{Wire: from}, out)
	require.Equal(t, strings.TrimSpace(sent.Text), strings.TrimSpace(got.Text))
	require.Len(t, got.ToolCalls, len(sent.ToolCalls))
	_, next := translateTo(t, translator, from, to, followUp(from, got.Text, got.ToolCalls...))
	requireValid(t, to, next)
}

var plainName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// requireValid checks a translated history: each call is well formed and answered at once, and no text is blank.
func requireValid(t *testing.T, format sdk.Wire, body node) {
	require.True(t, json.Valid(body))
	var open []string
	used := map[string]bool{}
	call := func(id, name, arguments node) {
		if format != sdk.WireChat {
			require.Regexp(t, plainName, id.str())
			require.False(t, used[id.str()])
		}
		require.Regexp(t, plainName, name.str())
		require.True(t, json.Valid(arguments) && parse(arguments).is('{'))
		open, used[id.str()] = append(open, id.str()), true
	}
	answer := func(id node) {
		i := slices.Index(open, id.str())
		require.GreaterOrEqual(t, i, 0)
		open = slices.Delete(open, i, i+1)
	}
	items := firstSet(body.get("messages"), body.get("input")).list()
	for i, item := range items {
		m := item.fields()
		for _, c := range m["tool_calls"].list() {
			call(c.get("id"), c.get("function", "name"), node(c.get("function", "arguments").str()))
		}
		switch role := m["role"].str(); {
		case m["type"].str() == "reasoning":
			require.Less(t, i+1, len(items))
			require.True(t, items[i+1].get("role").str() != roleUser && !items[i+1].get("output").set())
		case m["arguments"].set():
			call(m["call_id"], m["name"], node(m["arguments"].str()))
		case m["output"].set(), role == roleTool:
			answer(firstSet(m["call_id"], m["tool_call_id"]))
		case format != sdk.WireMessages:
			require.True(t, role == roleAssistant || len(open) == 0)
		default:
			require.Equal(t, []string{roleUser, roleAssistant}[i%2], role)
			require.Equal(t, 1, len(items)%2)
			require.NotEmpty(t, m["content"].list())
			for block := range m["content"].objects() {
				switch block["type"].str() {
				case "tool_use":
					call(block["id"], block["name"], block["input"])
				case "tool_result":
					answer(block["tool_use_id"])
				case "text":
					require.NotEmpty(t, strings.TrimSpace(block["text"].str()))
					require.True(t, role == roleAssistant || len(open) == 0)
				}
			}
		}
	}
	require.Empty(t, open)
}

// FuzzRequest holds that slicing JSON agrees with decoding it, and that any request translates to a valid one.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		chatRequest, responsesRequest, messagesRequest,
		followUp(sdk.WireChat, " ", ToolCall{ID: "a:0"}, ToolCall{ID: "a:0"}),
		`{"s":"\ud83d\ude00\ud83d\u0041\ude00\b\f\/\u0001"}`,
		` { "a\"\\" : [ 1 , "]\\" , { } , null ] , "\u0061":-1e3,"a":true } `,
		`{"tools":[1],"input":[[]],"messages":[{"content":[7]}]}`, `"\u12"`, `"\x"`, "\"\n\"", `["a""b"]`, `"\`,
	} {
		f.Add([]byte(seed))
	}
	var rebuild func(node) any
	rebuild = func(n node) any {
		if n.is('{') {
			o := map[string]any{}
			for name, value := range n.fields() {
				o[name] = rebuild(value)
			}
			return o
		} else if n.is('[') {
			list := []any{}
			for _, item := range n.list() {
				list = append(list, rebuild(item))
			}
			return list
		}
		if n.is('"') {
			return decode(encode(n.str()))
		}
		return decode(n)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		require.Equal(t, json.Valid(body), parse(body) != nil)
		for _, format := range formats {
			r, err := Parse(format, body)
			if err != nil || !utf8.Valid(body) {
				return
			}
			require.Equal(t, decode(body), rebuild(parse(body)))
			require.Equal(t, "m", parse(new(Translator).PassThrough(r, pins)).get("model").str())
			for _, to := range formats {
				if out, err := (&Translator{}).Translate(r, to, pins); err == nil && to != format {
					require.Equal(t, "m", parse(out).get("model").str())
					requireValid(t, to, out)
				}
			}
		}
	})
}

func decode(data []byte) (v any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		return err
	}
	return v
}
