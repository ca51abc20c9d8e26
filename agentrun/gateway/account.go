package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"assay/artifacts/result"
)

// Call is the record of one request to the provider.
type Call struct {
	// Status is the provider's HTTP status, or 0 if it gave none.
	Status      int     `json:"status"`
	Seconds     float64 `json:"seconds"`
	ServedModel string  `json:"servedModel,omitempty"`
	Error       string  `json:"error,omitempty"`
	// Abandoned is true if the agent stopped listening before the end.
	Abandoned bool `json:"abandoned,omitempty"`

	TokensInput      *int64   `json:"tokensInput"`
	TokensOutput     *int64   `json:"tokensOutput"`
	TokensCacheRead  *int64   `json:"tokensCacheRead"`
	TokensCacheWrite *int64   `json:"tokensCacheWrite"`
	TokensReasoning  *int64   `json:"tokensReasoning"`
	CostUSD          *float64 `json:"costUsd"`
}

// read takes what one response or chunk says, and reports whether it ends an answer.
func (c *Call) read(data string) (finished bool) {
	var chunk struct {
		Model   string
		Error   json.RawMessage
		Choices []struct {
			FinishReason string           `json:"finish_reason"`
			Message      *json.RawMessage `json:"message"`
		}
		Usage *struct {
			Prompt        *int64   `json:"prompt_tokens"`
			Completion    *int64   `json:"completion_tokens"`
			Cost          *float64 `json:"cost"`
			PromptDetails struct {
				Cached  *int64 `json:"cached_tokens"`
				Written *int64 `json:"cache_write_tokens"`
			} `json:"prompt_tokens_details"`
			CompletionDetails struct {
				Reasoning *int64 `json:"reasoning_tokens"`
			} `json:"completion_tokens_details"`
		}
	}
	json.Unmarshal([]byte(data), &chunk) //nolint:errcheck // a field of an odd type must not hide the others
	if chunk.Model != "" {
		c.ServedModel = fmt.Sprintf("%.200s", chunk.Model)
	}
	if len(chunk.Error) > 0 && string(chunk.Error) != "null" {
		c.Error = fmt.Sprintf("%.500s", chunk.Error)
	}
	if u := chunk.Usage; u != nil {
		c.TokensInput, c.TokensOutput, c.CostUSD = u.Prompt, u.Completion, u.Cost
		c.TokensCacheRead, c.TokensCacheWrite = u.PromptDetails.Cached, u.PromptDetails.Written
		c.TokensReasoning = u.CompletionDetails.Reasoning
	}
	for _, choice := range chunk.Choices {
		finished = finished || choice.FinishReason != "" || choice.Message != nil
	}
	return finished
}

func (c *Call) describe(span trace.Span) {
	span.SetAttributes(attribute.Int("http.response.status_code", c.Status), attribute.String("gen_ai.response.model", c.ServedModel))
	if c.TokensInput != nil && c.TokensOutput != nil {
		span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", *c.TokensInput), attribute.Int64("gen_ai.usage.output_tokens", *c.TokensOutput))
	}
	if c.Error != "" {
		span.SetStatus(codes.Error, c.Error)
	}
}

// Account sums up a trial's calls.
type Account struct {
	Usage        result.Usage
	ServedModels []string
	// Failure, if set, says how the provider kept the agent from finishing.
	Failure string
	// Translated is true if any call was put into another wire format.
	Translated bool
	// Waited is how long the agent's clock stood for the provider's Retry-After.
	Waited time.Duration
}

type ledger struct {
	Account
	calls, answered int64
	// A sum that lacks a finished call would be a wrong number, not a small one.
	tokensMissing, costMissing bool
}

func (l *ledger) add(c Call) {
	l.calls++
	u := &l.Usage
	addTo(&u.TokensInput, c.TokensInput)
	addTo(&u.TokensOutput, c.TokensOutput)
	addTo(&u.TokensCacheRead, c.TokensCacheRead)
	addTo(&u.TokensCacheWrite, c.TokensCacheWrite)
	addTo(&u.TokensReasoning, c.TokensReasoning)
	addTo(&u.CostUSD, c.CostUSD)
	if c.TokensInput != nil && (u.ContextTokens == nil || *c.TokensInput > *u.ContextTokens) {
		u.ContextTokens = c.TokensInput
	}
	if c.ServedModel != "" && !slices.Contains(l.ServedModels, c.ServedModel) {
		l.ServedModels = append(l.ServedModels, c.ServedModel)
	}

	// Once the model has answered, a request that it rejects (an overflowing
	// context, say) is the agent's doing. Before that it is the run's settings.
	agentsFault := l.answered > 0 &&
		slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, c.Status)
	switch {
	case c.Abandoned:
		if c.Status == 0 && l.answered == 0 && l.Failure == "" {
			l.Failure = "it answered no request before the agent ended"
		}
	case c.Error == "":
		l.answered++
		l.Failure = ""
		l.tokensMissing = l.tokensMissing || c.TokensInput == nil || c.TokensOutput == nil
		l.costMissing = l.costMissing || c.CostUSD == nil
	case agentsFault:
		l.Failure = ""
	default:
		l.Failure = c.Error
	}
}

func (l *ledger) account() Account {
	a := l.Account
	if l.tokensMissing {
		a.Usage = result.Usage{CostUSD: a.Usage.CostUSD}
	}
	if l.costMissing {
		a.Usage.CostUSD = nil
	}
	a.Usage.ModelCalls = new(l.calls)
	return a
}

func addTo[T int64 | float64](sum **T, value *T) {
	switch {
	case value == nil:
	case *sum == nil:
		*sum = new(*value)
	default:
		*sum = new(**sum + *value)
	}
}
