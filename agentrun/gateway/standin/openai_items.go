package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// openAIResponsesRules are about the items of a request on Responses. The sources are named in openai.go.
func openAIResponsesRules() []Rule {
	each := func(check func(c *Call, at string, item gjson.Result) *Refusal) func(*Call) *Refusal {
		return func(c *Call) *Refusal {
			return first(c.Get("input"), func(i int, item gjson.Result) *Refusal {
				return check(c, fmt.Sprintf("input[%d].", i), item)
			})
		}
	}
	return []Rule{
		{"item", Responses, each(openAIItem)},
		{"item id", Responses, each(openAIItemID)},
		{"reasoning item", Responses, each(openAIReasoningItem)},
		{"stored reasoning", Responses, openAIStoredPairs},
		{"unanswered item", Responses, openAIItemPairs},
	}
}

// openAIItems has the SDK's fields for each kind of item that an agent sends, besides type, id and status.
// The prefixes of ids are recorded or quoted.
var openAIItems = map[string]struct{ prefix, required, optional string }{
	"message":                 {"msg", "role content", "phase"},
	"reasoning":               {"rs", "summary", "content encrypted_content"},
	"function_call":           {"fc", "call_id name arguments", "caller namespace"},
	"function_call_output":    {"", "call_id output", "caller name namespace"},
	"custom_tool_call":        {"ctc", "call_id name input", "caller namespace"},
	"custom_tool_call_output": {"", "call_id output", "caller name"},
	"tool_search_call":        {"tsc", "arguments", "call_id execution"},
	"tool_search_output":      {"", "tools", "call_id execution"},
	"additional_tools":        {"", "role tools", ""},
}

// The words are in openai/codex#3451 and #29469, or quoted. The length of call_id is from OpenAPI.
func openAIItem(_ *Call, at string, item gjson.Result) *Refusal {
	kind := itemType(item)
	shape, ok := openAIItems[kind]
	if !ok {
		return nil
	}
	refusal := openAIShape(at, item, shape.required, strings.Fields("type id status "+shape.optional)...)
	if id := item.Get("call_id"); id.Type != gjson.Null {
		refusal = cmp.Or(refusal, openAILength(at+"call_id", id.Str, 64))
	}
	if kind == "function_call" {
		refusal = cmp.Or(refusal, openAIName(at+"name", item.Get("name").Str))
	}
	field, kinds := "output", []string{"input_text", "input_image", "input_file", "input_audio"}
	if kind == "message" {
		role := item.Get("role").Str
		refusal = cmp.Or(refusal, openAIOneOf(at+"role", role, "assistant", "system", "developer", "user"))
		field = "content"
		if role == "assistant" {
			kinds = []string{"output_text", "refusal"}
		}
	}
	return cmp.Or(refusal, first(item.Get(field), func(i int, part gjson.Result) *Refusal {
		at := fmt.Sprintf("%s%s[%d]", at, field, i)
		if refusal := openAIOneOf(at, part.Get("type").Str, kinds...); refusal != nil || !part.Get("text").Exists() {
			return refusal
		}
		return openAIShape(at+".", part, "type text", "annotations", "logprobs", "prompt_cache_breakpoint")
	}))
}

// Quoted.
func openAIItemID(_ *Call, at string, item gjson.Result) *Refusal {
	id, prefix := item.Get("id"), openAIItems[itemType(item)].prefix
	switch {
	case id.Type == gjson.Null:
		return nil
	case !strings.HasPrefix(id.Str, prefix):
		return invalid("invalid_value", at+"id", "Invalid '%sid': '%s'. Expected an ID that begins with '%s'.",
			at, id.Str, prefix)
	}
	return openAILength(at+"id", id.Str, 64)
}

// storedOutput finds the output that an item was part of, if the request that made it let it be stored.
func storedOutput(c *Call, id string) []gjson.Result {
	for _, old := range c.server.Accepted() {
		last := gjson.ParseBytes(old.Sent[len(old.Sent)-1])
		output := append(list(last.Get("output")), list(last.Get("response.output"))...)
		if old.Get("store").Type != gjson.False && hasItem(output, id) {
			return output
		}
	}
	return nil
}

func hasItem(items []gjson.Result, id string) bool {
	return slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Get("id").Str == id })
}

// Quoted: reasoning comes back as OpenAI encrypted it, or by the id under which it was stored.
func openAIReasoningItem(c *Call, at string, item gjson.Result) *Refusal {
	kind, id, sealed := itemType(item), item.Get("id").Str, item.Get("encrypted_content").Str
	if kind != "reasoning" && kind != "item_reference" {
		return nil
	}
	if n := len(list(item.Get("content"))); n > 0 {
		return invalid("array_above_max_length", at+"content", "Invalid '%scontent': array too long. "+
			"Expected an array with maximum length 0, but got an array with length %d instead.", at, n)
	}
	if sealed == "" {
		if id == "" || storedOutput(c, id) != nil {
			return nil
		}
		message := "Item with id '" + id + "' not found."
		if c.Get("store").Type == gjson.False {
			message += " Items are not persisted when `store` is set to false. " +
				"Try again with `store` set to true, or remove this item from your input."
		}
		return OpenAIError(http.StatusNotFound, "invalid_request_error", "", "input", message)
	}
	reason := "could not be decrypted or parsed"
	if c.signed(sealed) != nil {
		if id == "" || sealed == c.Sign(id) {
			return nil
		}
		reason = "item_id did not match the target item id"
	}
	return invalid("invalid_encrypted_content", "",
		"The encrypted content for item %s could not be verified. Reason: Encrypted content %s.", id, reason)
}

// Recorded, and openai/codex#5990: stored reasoning and the item after it come back together or not at all.
func openAIStoredPairs(c *Call) *Refusal {
	input := list(c.Get("input"))
	return first(c.Get("input"), func(_ int, item gjson.Result) *Refusal {
		id := item.Get("id").Str
		output := storedOutput(c, id)
		if len(output) < 2 || output[0].Get("type").Str != "reasoning" {
			return nil
		}
		reasoning, next := output[0].Get("id").Str, output[1].Get("id").Str
		switch {
		case id == reasoning && !hasItem(input, next):
			return invalid("", "input",
				"Item '%s' of type 'reasoning' was provided without its required following item.", id)
		case id == next && !hasItem(input, reasoning):
			return invalid("", "input",
				"Item '%s' of type '%s' was provided without its required 'reasoning' item: '%s'.",
				id, output[1].Get("type").Str, reasoning)
		}
		return nil
	})
}

// Quoted. The other half of a pair may be stored, if the request goes on from an earlier response.
func openAIItemPairs(c *Call) *Refusal {
	if c.Has("previous_response_id") || c.Has("conversation") || c.Has(`input.#(type=="item_reference")`) {
		return nil
	}
	called, answered := map[string]bool{}, map[string]bool{}
	for _, item := range list(c.Get("input")) {
		id := item.Get("call_id").Str
		if strings.HasSuffix(itemType(item), "_output") {
			answered[id] = true
		} else {
			called[id] = true
		}
	}
	return first(c.Get("input"), func(_ int, item gjson.Result) *Refusal {
		kind, output := strings.CutSuffix(itemType(item), "_output")
		id, words := item.Get("call_id").Str, strings.ReplaceAll(kind, "_", " ")
		switch {
		case kind != "function_call" && kind != "custom_tool_call":
			return nil
		case output && !called[id]:
			return invalid("", "input", "No tool call found for %s output with call_id %s.", words, id)
		case !answered[id]:
			return invalid("", "input", "No tool output found for %s %s.", words, id)
		}
		return nil
	})
}

// eachResponsesTool checks every tool of a request, wherever it is.
func eachResponsesTool(c *Call, check func(at string, tool gjson.Result) *Refusal) *Refusal {
	var within func(at string, holder gjson.Result) *Refusal
	within = func(at string, holder gjson.Result) *Refusal {
		return first(holder.Get("tools"), func(i int, tool gjson.Result) *Refusal {
			at := fmt.Sprintf("%stools[%d].", at, i)
			return cmp.Or(check(at, tool), within(at, tool))
		})
	}
	return cmp.Or(within("", c.Body), first(c.Get("input"), func(i int, item gjson.Result) *Refusal {
		return within(fmt.Sprintf("input[%d].", i), item)
	}))
}

// The fields are the SDK's.
func openAIResponsesTool(at string, tool gjson.Result) *Refusal {
	shape := func(more ...string) *Refusal {
		return openAIShape(at, tool, "type name", append(more, "description", "allowed_callers", "defer_loading")...)
	}
	switch tool.Get("type").Str {
	case "function":
		return cmp.Or(shape("parameters", "strict", "output_schema"), openAIFunction(at, tool))
	case "custom":
		return cmp.Or(shape("format"), openAIFunction(at, tool))
	case "namespace":
		return openAIShape(at, tool, "type name description tools")
	}
	return nil
}
