package wire

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Providers want their past Chat answers back as they gave them, with their signatures. Agents drop those, and
// add fields of other providers. This file repairs that history, whether it is passed through or translated.

var reasoningFields = []string{"reasoning_content", "reasoning"}

// A givenCall is a tool call that was passed through to the agent, with what came beside it.
type givenCall struct {
	extra
	arguments, reasoning string
}

// Observe keeps what the provider will want back of a whole Chat answer that was passed through.
func (t *Translator) Observe(relay *Relay) {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := &relay.decoder
	t.reasoningField = cmp.Or(d.reasoningField, t.reasoningField)
	if t.given == nil {
		t.given = map[string][]givenCall{}
	}
	for _, call := range d.calls {
		given := givenCall{extra{d.details, call.extra}, canonical(call.arguments.String()), d.reasoning.String()}
		t.given[call.id] = append(t.given[call.id], given)
	}
}

// givenAs finds a call by its id. Some servers use one id again and again, and then the arguments tell.
func (t *Translator) givenAs(call node) (found givenCall) {
	candidates := t.given[call.get("id").str()]
	var arguments string
	if len(candidates) > 1 {
		arguments = canonical(call.get("function", "arguments").str())
	}
	for i, c := range candidates {
		if i == 0 || c.arguments == arguments {
			found = c
		}
	}
	return found
}

// canonical writes JSON one way, since agents parse arguments and write them anew.
func canonical(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	data, _ := json.Marshal(value) // it came from JSON
	return string(data)
}

// repairHistory returns the messages of a Chat request, as nodes or as objects, repaired.
func (t *Translator) repairHistory(r *Request, messages any, rules Rules) any {
	all, translated := messages.([]object)
	if !translated {
		given, _ := messages.(node)
		if !given.is('[') {
			return messages
		}
		all = readHistory(given)
	}
	for _, m := range all {
		role, isText := m["role"].(string)
		if !isText {
			role = m.node("role").name()
		}
		switch {
		case role == roleAssistant:
			t.repairAnswer(m, rules)
		case role == "developer" && rules.NoDeveloperRole:
			m["role"] = roleSystem
		}
		for _, name := range t.learned.refusedInMessages {
			if m.remove(name) {
				r.drop("messages." + name)
			}
		}
	}
	return all
}

// readHistory takes passed-through messages apart. As a translation does, it repairs what a small
// model's answer leaves there, since servers would refuse every later request for it.
func readHistory(messages node) (all []object) {
	afterEmpty := false
	for f := range messages.objects() {
		m := make(object, len(f))
		for name, value := range f {
			m[name] = value
		}
		switch role := f["role"].name(); {
		case role == roleAssistant && len(f["tool_calls"].list()) > 0:
			m["tool_calls"] = repairArguments(f["tool_calls"])
		case role == roleAssistant && saysNothing(f):
			afterEmpty = true
			continue
		// Some chat templates refuse two messages of the user's in a row.
		case role == roleUser && afterEmpty && len(all) > 0 && f["content"].is('"'):
			if last := all[len(all)-1]; last.node("role").name() == roleUser && last.node("content").is('"') {
				last["content"] = last.node("content").text() + `\n\n` + f["content"].text()
				afterEmpty = false
				continue
			}
		}
		all, afterEmpty = append(all, m), false
	}
	return all
}

func saysNothing(m map[string]node) bool {
	said := turn{parts: readParts(m["content"])}
	return said.text().blank() && !said.hasImage() && !firstSet(m["refusal"], m["function_call"], m["audio"]).set()
}

func repairArguments(calls node) any {
	list, changed := calls.list(), false
	for i, call := range list {
		function := call.get("function")
		given := function.get("arguments")
		if !given.is('"') {
			continue
		}
		if repaired := (pastCall{arguments: given.text()}).text(); repaired != given.text() {
			whole, inner := call.object(), function.object()
			whole["function"], inner["arguments"] = inner, repaired
			list[i], changed = encode(whole), true
		}
	}
	if !changed {
		return calls
	}
	return list
}

func (t *Translator) repairAnswer(m object, rules Rules) {
	for name, value := range m {
		// Groq and Gemini refuse a null where OpenAI's own answers have one.
		if n, ok := value.(node); ok && !n.set() && name != "content" {
			delete(m, name)
		}
	}
	given := t.restoreSignatures(m, rules)

	field := cmp.Or(t.reasoningField, rules.ReasoningField)
	for _, name := range reasoningFields {
		if text, sent := m[name]; sent && field != "" && name != field {
			delete(m, name)
			m[field] = cmp.Or(m.node(field).text(), object{name: text}.node(name).text())
		}
	}
	if (rules.DemandsReasoning || t.learned.demandsReasoning) && m.node(field).text() == "" {
		m[field] = given.reasoning
	}
}

// restoreSignatures returns the first of the message's calls, as it was given.
func (t *Translator) restoreSignatures(m object, rules Rules) (first givenCall) {
	if len(t.given) == 0 && rules.PlaceholderSignature == "" {
		return first
	}
	var calls []object
	for i, n := range m.node("tool_calls").list() {
		call, given := n.object(), t.givenAs(n)
		call.put("extra_content", given.content)
		if i == 0 {
			first = given
			if rules.PlaceholderSignature != "" && !call.node("extra_content").set() {
				call["extra_content"] = node(rules.PlaceholderSignature)
			}
		}
		calls = append(calls, call)
	}
	if len(calls) > 0 {
		m["tool_calls"] = calls
	}
	if len(first.details) > 0 {
		m["reasoning_details"] = slices.Clone(first.details)
	}
	return first
}
