package wire

import (
	"slices"

	"assay/plugins/sdk"
)

func translatable(format sdk.Wire, tool node) bool {
	kind := tool.get("type").str()
	if format == sdk.WireMessages {
		return kind == "" || kind == "custom"
	}
	return runsInAgent(tool) && slices.Contains([]string{"function", "custom", "namespace", "tool_search"}, kind)
}

// A free-form tool becomes a function of one string.
const (
	freeFormField  = "input"
	freeFormSchema = `{"type":"object","properties":{"input":{"type":"string",` +
		`"description":"The tool's whole input, as plain text."}},"required":["input"]}`
)

func (t *tool) makeFreeForm(grammar node) {
	t.kind = freeForm
	if definition := grammar.get("definition").text(); definition != "" {
		t.description += `\n\nPass the text as the argument \"input\". It must follow this ` +
			grammar.get("syntax").text() + ` grammar:\n` + definition
	}
}

func freeFormInput(text node) node { return encode(object{freeFormField: text.text()}) }

// function gives a tool's name, its description, and its schema under the name that the format has for it.
func (t translation) function(offered tool, schemaField string) object {
	schema := offered.schema
	if offered.kind == freeForm {
		schema = node(freeFormSchema)
	}
	fields := schema.fields()
	choices := choicesOf(fields)
	if t.to == sdk.WireChat {
		choices = nil
	}
	// OpenAI and llama.cpp want both, even of a function without parameters.
	if !fields["properties"].is('{') || fields["type"].str() != "object" || len(choices) > 0 {
		filled := schema.object()
		filled["type"], filled["properties"] = "object", mergeProperties(fields, choices)
		for _, keyword := range choices {
			delete(filled, keyword)
			t.drop("schema " + keyword)
			offered.description += `\n\nThe arguments must also match this JSON schema: ` +
				escapeJSON(object{keyword: fields[keyword]})
		}
		schema = encode(filled)
	}
	f := object{"name": t.names.flat(offered.name), "description": offered.description, schemaField: schema}
	// Messages allows a strict schema other things than OpenAI's two formats do.
	if offered.strict && t.Wire == sdk.WireChat && t.to == sdk.WireResponses {
		f["strict"] = true
	} else if offered.strict {
		t.drop("strict")
	}
	return f
}

// choicesOf returns the keywords that Anthropic and OpenAI refuse at the top of a schema.
func choicesOf(schema map[string]node) (keywords []string) {
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		if schema[keyword].set() {
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}

// mergeProperties joins a schema's properties with those of its choices, in their order.
func mergeProperties(schema map[string]node, choices []string) node {
	sources := []node{schema["properties"]}
	for _, keyword := range choices {
		for _, choice := range schema[keyword].list() {
			sources = append(sources, choice.get("properties"))
		}
	}
	var names []string
	forms := map[string][]node{}
	for _, source := range sources {
		for key, value := range source.members() {
			name := key.str()
			if forms[name] == nil {
				names = append(names, name)
			}
			if !slices.ContainsFunc(forms[name], func(n node) bool { return slices.Equal(n, value) }) {
				forms[name] = append(forms[name], value)
			}
		}
	}
	var merged record
	for _, name := range names {
		var form any = forms[name][0]
		if len(forms[name]) > 1 {
			form = object{"anyOf": forms[name]}
		}
		merged = append(merged, name, form)
	}
	return encode(merged)
}

// forcedName is the provider's name for the tool that must be called, if that is on offer.
func (t translation) forcedName() string {
	if t.forced == nil {
		return ""
	}
	if !slices.ContainsFunc(t.tools, func(o tool) bool { return o.name == *t.forced }) {
		t.drop("tool_choice")
		return ""
	}
	return t.names.flat(*t.forced)
}

// object returns a past call's arguments. Providers parse them, and one bad call would fail every later request.
func (c pastCall) object() node {
	if c.input.is('{') {
		return c.input
	}
	if c.input.set() {
		return encode(object{"malformed": escape(string(c.input))})
	}
	if c.arguments == "" {
		return node("{}")
	}
	if parsed := parse(c.arguments.bytes()); parsed.is('{') {
		return parsed
	}
	return encode(object{"malformed": c.arguments})
}

// text is the same as [pastCall.object], for the formats that put it in a string.
func (c pastCall) text() escaped {
	if c.arguments != "" && parse(c.arguments.bytes()).is('{') {
		return c.arguments
	}
	return escape(share(c.object()))
}
