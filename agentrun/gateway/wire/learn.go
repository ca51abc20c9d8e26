package wire

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// learned is what a provider's refusals have shown about the trial's model.
type learned struct {
	refused []setting
	// refusedInMessages are fields of a Chat message.
	refusedInMessages []string
	maxTokensField    string
	// outputCap is the model's largest output limit, or zero.
	outputCap        int64
	demandsReasoning bool
	// The rest is for Messages.
	adaptiveOnly, noSystemRole bool
	// oneSampler is true if it takes a temperature or top-p, but not both.
	oneSampler bool
	// notWhileThinking has those of the two that do not go with thinking.
	notWhileThinking []string
}

// A setting is a path in a request with one of its values. A refusal holds for that value only: a model that
// refuses the effort "none" for a title must keep the effort "high" for the work.
type setting struct{ path, value string }

// settingIn tells objects apart by their type alone, since the rest may differ in each request.
func settingIn(body object, path string) setting {
	name, inner, nested := strings.Cut(path, ".")
	value := body.node(name)
	if nested {
		value = value.get(inner)
	}
	if value.is('{') {
		value = value.get("type")
	}
	return setting{path, string(value)}
}

// essential are the fields without which a request would ask something else.
var essential = []string{"model", "messages", "input", "instructions", "system", "tools", "stream"}

// settingHolders are the objects whose fields can be left out one by one.
var settingHolders = []string{"reasoning", "text", "output_config", "thinking"}

var (
	effortRefusal = lazy.Regexp(
		`(?i)reasoning.effort|support thinking|think value|reasoning value|thinking level` +
			`|effort (parameter|level)|output_config\.effort[: ]|reasoning is mandatory`)
	formatRefusal = lazy.Regexp(`(?i)response.format|json_schema|(output_config|text)\.format`)

	// ownWords has the settings that providers refuse in words of their own.
	ownWords = map[string]func() *regexp.Regexp{
		"reasoning_effort": effortRefusal, "reasoning.effort": effortRefusal, "output_config.effort": effortRefusal,
		"response_format": formatRefusal, "text.format": formatRefusal, "output_config.format": formatRefusal,

		"reasoning.summary":   lazy.Regexp(`(?i)reasoning summar`),
		"text.verbosity":      lazy.Regexp(`(?i)verbosity`),
		"include":             lazy.Regexp(`(?i)encrypted content is not supported`),
		"thinking":            lazy.Regexp(`(?i)adaptive thinking is not supported|thinking\.type\.disabled`),
		"parallel_tool_calls": lazy.Regexp(`(?i)parallel.tool.calls`),
		"tool_choice":         lazy.Regexp(`tool_choice`),
		"presence_penalty":    lazy.Regexp(`(?i)penalty is not enabled`),
	}
	unsupported        = lazy.Regexp(`(?i)unsupported|not supported|supported values`)
	outputLimitRefusal = lazy.Regexp(`max_(new_|completion_|output_)?tokens`)
	systemRoleRefusal  = lazy.Regexp(`(?i)(role|variant):? \W?system|system\W? (role|messages?) (is|are) not`)
	budgetRefusal      = lazy.Regexp(`thinking\.type\.enabled\W* is not`)
	bothSamplers       = lazy.Regexp(`top_p.? cannot both`)
	clashWithThinking  = lazy.Regexp(`(temperature|top_p)\W (?:may|must) .* when thinking is enabled`)
	// A number that stands alone is no part of a model's name or date.
	loneNumber = lazy.Regexp("[ `'(\\[=](\\d{3,7})(?:[ `')\\],.]|$)")
)

// refuses reports whether a message says that the field is not taken. Merely naming it
// is not enough: "thinking blocks cannot be modified" must not switch thinking off.
func refuses(message, field string) bool {
	if !strings.Contains(message, field) {
		return false
	}
	const (
		before = `(?:(?:unsupported|unknown|unrecognized|unexpected)(?: \w+){1,3}|(?:not|n't) support` +
			`(?: the| parameters?)?):? `
		after = `(?:: extra inputs| (?:is |are )?(?:unsupported|deprecated|not (?:supported|allowed|permitted))` +
			`| does not support| may only be| must be unset)`
	)
	name := `\W{0,2}` + regexp.QuoteMeta(field)
	pattern := fmt.Sprintf(`(?i)%s%s(?:[^\w.]|\.?$|\. )|(?:^|[^\w.])%[2]s\W?%s`, before, name, after)
	return regexp.MustCompile(pattern).MatchString(message)
}

// Learn reports whether the provider refused the body that r became for something
// that can be changed from now on: a setting that the run does not pin, images, or missing reasoning.
func (t *Translator) Learn(r *Request, to sdk.Wire, body []byte, refusal *Error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	sent, l := node(body).object(), &t.learned
	switch clash := clashWithThinking().FindStringSubmatch(refusal.Message); {
	case clash != nil:
		l.notWhileThinking = addOnce(l.notWhileThinking, clash[1])
	case bothSamplers().MatchString(refusal.Message):
		l.oneSampler = true
	case r.translator != nil && t.past.learn(body, refusal):
	case outputLimitRefusal().MatchString(refusal.Message):
		return l.learnOutputLimit(to, sent, refusal)
	case refusal.Overflow():
		return false
	case refusal.RefusesImages():
		t.textOnly = true
	case strings.Contains(refusal.Message, "must be passed back"):
		t.reasoningField, l.demandsReasoning = "reasoning_content", true
	case to == sdk.WireMessages && budgetRefusal().MatchString(refusal.Message):
		l.adaptiveOnly = true
	case to == sdk.WireMessages && systemRoleRefusal().MatchString(refusal.Message):
		l.noSystemRole = true
	default:
		return to == sdk.WireChat && l.learnMessageFields(sent.node("messages"), refusal.Message) ||
			l.learnSettings(sent, refusal)
	}
	return true
}

func (l *learned) learnSettings(sent object, refusal *Error) (found bool) {
	for name := range sent {
		paths := []string{name}
		for inner := range sent.node(name).members() {
			if slices.Contains(settingHolders, name) && inner.str() != "type" {
				paths = append(paths, name+"."+inner.str())
			}
		}
		for _, path := range paths {
			if !slices.Contains(essential, path) && refusal.isOf(path) {
				l.refused, found = addOnce(l.refused, settingIn(sent, path)), true
			}
		}
	}
	return found
}

// isOf reports whether the refusal is of the setting at that path.
func (e *Error) isOf(path string) bool {
	// OpenAI may name only the value in its message.
	if e.Param == path && unsupported().MatchString(e.Message) {
		return true
	}
	words := ownWords[path]
	return words != nil && words().MatchString(e.Message) || refuses(e.Message, path)
}

// optionalInMessages are the fields that agents add to a Chat message, and that a model can do without.
var optionalInMessages = []string{
	"reasoning_content", "reasoning", "reasoning_details", "reasoning_text", "reasoning_opaque",
	"refusal", "annotations", "audio", "name", "cache_control",
}

func (l *learned) learnMessageFields(messages node, message string) (found bool) {
	// A path such as messages.2.assistant.refusal names the field by its last part.
	message = strings.ReplaceAll(message, ".", " ")
	for _, name := range optionalInMessages {
		has := func(m node) bool { return len(m.get(name)) > 0 }
		if refuses(message, name) && slices.ContainsFunc(messages.list(), has) {
			l.refusedInMessages, found = addOnce(l.refusedInMessages, name), true
		}
	}
	return found
}

// learnOutputLimit takes the model's own limit from the refusal, since agents ask any model for 32,000 tokens or more.
func (l *learned) learnOutputLimit(to sdk.Wire, sent object, refusal *Error) bool {
	i := slices.IndexFunc(OutputLimits, func(name string) bool { return sent.node(name).set() })
	if i < 0 {
		return false
	}
	if to == sdk.WireChat && i < len(chatOutputLimits) && refuses(refusal.Message, OutputLimits[i]) {
		l.maxTokensField = chatOutputLimits[1-i]
		return true
	}
	var largest int64
	for _, match := range loneNumber().FindAllStringSubmatch(refusal.Message, -1) {
		if n, _ := strconv.ParseInt(match[1], 10, 64); n < orZero(sent.node(OutputLimits[i]).count()) {
			largest = max(largest, n)
		}
	}
	switch {
	// An overflow's numbers are about this prompt, not about the model.
	case largest > 0 && !refusal.Overflow():
		l.outputCap = largest
	case to != sdk.WireMessages:
		// Without a limit the server picks what fits. Messages requires one.
		l.refused = addOnce(l.refused, settingIn(sent, OutputLimits[i]))
	default:
		return false
	}
	return true
}

// adapt applies the lessons that change a value.
func (l *learned) adapt(to sdk.Wire, body object) {
	for _, name := range OutputLimits {
		if l.outputCap > 0 && orZero(body.node(name).count()) > l.outputCap {
			Pins{MaxOutputTokens: &l.outputCap, Rules: Rules{MaxTokensField: name}}.limitOutput(to, body)
		}
	}
	if l.adaptiveOnly && body.node("thinking").get("type").str() == "enabled" {
		body["thinking"] = node(`{"type":"adaptive"}`)
	}
	if messages, passed := body["messages"].(node); passed && l.noSystemRole && to == sdk.WireMessages {
		var all []object
		for _, m := range messages.list() {
			all = append(all, m.object())
			if m.get("role").str() == roleSystem {
				all[len(all)-1]["role"] = roleUser
			}
		}
		body["messages"] = node(encode(all))
	}
}

// unwanted returns the paths to leave out of a body. Of two settings that clash, the one that the run pins stays.
func (l *learned) unwanted(body object, pins Pins) (paths []string) {
	for _, s := range l.refused {
		if settingIn(body, s.path) == s {
			paths = append(paths, s.path)
		}
	}
	pinned := map[string]bool{"temperature": pins.Temperature != nil, "top_p": pins.TopP != nil}
	for _, name := range l.notWhileThinking {
		switch kind := body.node("thinking").get("type").str(); {
		case kind == "disabled":
		case !pinned[name]:
			paths = append(paths, name)
		case pins.ReasoningEffort == "":
			paths = append(paths, "thinking")
		}
	}
	switch {
	case !l.oneSampler:
	case pinned["top_p"]:
		paths = append(paths, "temperature")
	case pinned["temperature"] || body["temperature"] != nil:
		paths = append(paths, "top_p")
	}
	return paths
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
