package gateway

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

// A Dialect is one provider's variant of the wire formats.
type Dialect string

// The known dialects. Plain is any other server that speaks one of the formats.
const (
	Plain      Dialect = ""
	Anthropic  Dialect = "anthropic"
	Azure      Dialect = "azure"
	DeepSeek   Dialect = "deepseek"
	Gemini     Dialect = "gemini"
	Groq       Dialect = "groq"
	Ollama     Dialect = "ollama"
	OpenAI     Dialect = "openai"
	OpenRouter Dialect = "openrouter"
	Together   Dialect = "together"
)

type profile struct {
	// domains are those of the provider's own servers.
	domains []string
	// keyHeader is empty for a bearer token.
	keyHeader string
	// listPrefix stands before each id in its list of models.
	listPrefix string
	wire.Rules
}

// openAIOnly are fields of OpenAI's that agents send to any provider.
var openAIOnly = []string{"prompt_cache_key", "prompt_cache_retention", "safety_identifier", "verbosity"}

var profiles = map[Dialect]profile{
	Anthropic: {domains: []string{"api.anthropic.com"}, keyHeader: "X-Api-Key"},
	Azure: {
		domains:   []string{"openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com"},
		keyHeader: "Api-Key",
		Rules:     wire.Rules{MaxTokensField: "max_completion_tokens", NoBlankNamespace: true, HasFreeFormTools: true},
	},
	DeepSeek: {domains: []string{"api.deepseek.com"}, Rules: wire.Rules{
		ReasoningField: "reasoning_content", DemandsReasoning: true,
		NoDeveloperRole: true, HasThinkingSwitch: true,
	}},
	Gemini: {domains: []string{"generativelanguage.googleapis.com"}, listPrefix: "models/", Rules: wire.Rules{
		Refuses: append([]string{"store", "metadata", "seed", "top_k", "frequency_penalty", "logit_bias"},
			openAIOnly...),
		PlaceholderSignature: `{"google":{"thought_signature":"skip_thought_signature_validator"}}`,
	}},
	Groq: {domains: []string{"api.groq.com"}, Rules: wire.Rules{
		Refuses: append([]string{"top_k"}, openAIOnly...), ReasoningField: "reasoning",
	}},
	Ollama: {Rules: wire.Rules{NoDeveloperRole: true}},
	OpenAI: {domains: []string{"api.openai.com"}, Rules: wire.Rules{
		MaxTokensField: "max_completion_tokens", HasFreeFormTools: true,
	}},
	OpenRouter: {domains: []string{"openrouter.ai"}},
	Together: {
		domains: []string{"api.together.ai", "api.together.xyz"},
		Rules:   wire.Rules{NoDeveloperRole: true},
	},
}

// Check refuses a dialect that is not known.
func (d Dialect) Check() error {
	if _, known := profiles[d]; known || d == Plain {
		return nil
	}
	return fmt.Errorf("unknown dialect %q; valid: %s", d,
		strings.Trim(fmt.Sprint(slices.Sorted(maps.Keys(profiles))), "[]"))
}

// ollamaPort is where Ollama listens by default, on any machine.
const ollamaPort = "11434"

// DialectAt returns the dialect of the provider whose address that is.
func DialectAt(baseURL string) Dialect {
	address, err := url.Parse(baseURL)
	if err != nil {
		return Plain
	}
	if address.Port() == ollamaPort {
		return Ollama
	}
	for dialect, p := range profiles {
		for _, domain := range p.domains {
			if strings.HasSuffix("."+address.Hostname(), "."+domain) {
				return dialect
			}
		}
	}
	return Plain
}

// WiresFor returns those of a provider's formats that suit the model, best first.
func (d Dialect) WiresFor(model string, wires []sdk.Wire) []sdk.Wire {
	// Only Chat Completions is carried over to its native API, where the context can be set.
	if d == Ollama {
		return []sdk.Wire{sdk.WireChat}
	}
	if d != OpenRouter {
		return wires
	}
	// A maker's own format keeps its models' reasoning and cache marks. Responses is for
	// OpenAI's alone: for others, Codex's namespaced tools are reported not to arrive.
	suited := []sdk.Wire{sdk.WireChat, sdk.WireMessages}
	switch maker(model) {
	case "anthropic":
		suited = []sdk.Wire{sdk.WireMessages, sdk.WireChat}
	case "openai":
		suited = []sdk.Wire{sdk.WireResponses, sdk.WireChat, sdk.WireMessages}
	}
	suited = slices.DeleteFunc(suited, func(w sdk.Wire) bool { return !slices.Contains(wires, w) })
	if len(suited) == 0 {
		return wires
	}
	return suited
}

// maker reads an id of OpenRouter's, where a tilde marks an alias for the newest model.
func maker(model string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(model, "~"), "/")
	return name
}

func (u Upstream) rules() wire.Rules {
	rules := profiles[u.Dialect].Rules
	rules.MaxTokensField = cmp.Or(rules.MaxTokensField, "max_tokens")
	rules.CachesOnRequest = u.Dialect == OpenRouter && maker(u.Model) == "anthropic"
	return rules
}
