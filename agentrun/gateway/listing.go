package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"assay/plugins/lazy"
)

const listingLimit = 10 * time.Second

// Offers asks a provider how it serves the model. There are none if it does not say.
func Offers(ctx context.Context, u Upstream) ([]Offer, error) {
	ctx, cancel := context.WithTimeout(ctx, listingLimit)
	defer cancel()
	var offers []Offer
	var err error
	switch u.Dialect {
	case OpenAI, Azure, DeepSeek, Ollama:
		// Their model lists have names only.
	case OpenRouter:
		offers, err = u.endpoints(ctx)
	case Anthropic:
		offers, err = u.anthropicModel(ctx)
	case Gemini:
		offers, err = u.geminiModel(ctx)
	default:
		offers, err = u.listedModel(ctx)
	}
	if err != nil {
		// Not wrapped: the cause may hold the key.
		return nil, errors.New(redactor(u.Key)(
			fmt.Sprintf("ask %s how it serves %s: %v", u.Provider, u.Model, withoutURL(err))))
	}
	return offers, nil
}

// routingSuffix ends a model id that only changes the order of OpenRouter's hosts.
var routingSuffix = lazy.Regexp(`:(nitro|floor|exacto)$`)

func (u Upstream) endpoints(ctx context.Context) (offers []Offer, _ error) {
	author, name, _ := strings.Cut(routingSuffix().ReplaceAllString(u.Model, ""), "/")
	reply, err := u.lookUp(ctx, "/models/"+url.PathEscape(author)+"/"+url.PathEscape(name)+"/endpoints", nil)
	text := func(r gjson.Result) string { return fmt.Sprintf("%.100s", r.Str) }
	for _, e := range reply.Get("data.endpoints").Array() {
		o := Offer{
			Host: text(e.Get("provider_name")), Tag: text(e.Get("tag")), Quantization: text(e.Get("quantization")),
			ContextTokens: tokens(e, "context_length"), OutputTokens: tokens(e, "max_completion_tokens"),
		}
		if prompt := tokens(e, "max_prompt_tokens"); prompt > 0 {
			o.ContextTokens = min(cmp.Or(o.ContextTokens, prompt), prompt)
		}
		if o.Quantization == "unknown" {
			o.Quantization = ""
		}
		for _, parameter := range e.Get("supported_parameters").Array() {
			o.Parameters = append(o.Parameters, text(parameter))
		}
		offers = append(offers, o)
	}
	return offers, err
}

// anthropicModel asks for the one model, since the list lacks aliases.
func (u Upstream) anthropicModel(ctx context.Context) ([]Offer, error) {
	reply, err := u.lookUp(ctx, "/models/"+url.PathEscape(u.Model), nil)
	return limits(tokens(reply, "max_input_tokens"), tokens(reply, "max_tokens")), err
}

// geminiModel asks Gemini's own API, which lies just above its OpenAI-style one and takes the key in another header.
func (u Upstream) geminiModel(ctx context.Context) ([]Offer, error) {
	base, _, _ := strings.Cut(u.BaseURL, "?")
	u.BaseURL = strings.TrimSuffix(strings.TrimRight(base, "/"), "/openai")
	reply, err := u.lookUp(ctx, "/models/"+url.PathEscape(strings.TrimPrefix(u.Model, "models/")), func(h http.Header) {
		h.Del("Authorization")
		h.Set("X-Goog-Api-Key", u.Key)
	})
	return limits(tokens(reply, "inputTokenLimit"), tokens(reply, "outputTokenLimit")), err
}

// listedModel reads the model list, in the words of Groq, Together and vLLM.
func (u Upstream) listedModel(ctx context.Context) ([]Offer, error) {
	reply, err := u.lookUp(ctx, "/models", nil)
	if !reply.IsArray() {
		reply = reply.Get("data")
	}
	for _, m := range reply.Array() {
		if m.Get("id").Str == u.Model {
			window := cmp.Or(tokens(m, "context_window"), tokens(m, "context_length"), tokens(m, "max_model_len"))
			return limits(window, tokens(m, "max_completion_tokens")), nil
		}
	}
	return nil, err
}

func tokens(object gjson.Result, name string) int64 { return max(0, object.Get(name).Int()) }

func limits(window, output int64) []Offer {
	if window == 0 && output == 0 {
		return nil
	}
	return []Offer{{ContextTokens: window, OutputTokens: output}}
}

func (u Upstream) lookUp(ctx context.Context, path string, amend func(http.Header)) (reply gjson.Result, _ error) {
	req, err := u.request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return reply, err
	}
	if amend != nil {
		amend(req.Header)
	}
	body, err := u.fetch(req)
	if err != nil {
		return reply, err
	}
	return gjson.Parse(answerRedactor(u.Key)(string(body))), nil
}
