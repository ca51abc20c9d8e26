package ollama

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/openai"
)

// Transport answers Chat Completions through Ollama's native API, with Ollama's own conversions.
// Its /v1 routes cannot set a context, and silently drop whatever part of a prompt does not fit.
func (s Server) Transport(m Model, next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.Body != nil {
			defer req.Body.Close()
		}
		address, err := s.Address(req.Context())
		if err != nil {
			return nil, err
		}
		out := req.Clone(req.Context())
		out.Host = ""
		// The only request that is not a POST is the health check.
		if req.Method != http.MethodPost {
			out.URL = address
			return next.RoundTrip(out)
		}
		native, stream, err := nativeRequest(req.Body)
		if err != nil {
			return errorResponse(http.StatusBadRequest, err.Error()), nil //nolint:nilerr // as a server would answer
		}
		body, err := json.Marshal(m.apply(native))
		if err != nil {
			return nil, err
		}
		out.URL, out.ContentLength = address.JoinPath("/api/chat"), int64(len(body))
		out.URL.Path = "/" + strings.TrimPrefix(out.URL.Path, "/")
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		out.Body, _ = out.GetBody()
		resp, err := next.RoundTrip(out)
		if err != nil {
			return nil, err
		}
		return completion(resp, m.Name, stream)
	})
}

// nativeRequest always asks for a stream, since only that tells an answer that Ollama broke off.
func nativeRequest(body io.Reader) (native *api.ChatRequest, stream bool, err error) {
	var req struct {
		openai.ChatCompletionRequest
		MaxCompletionTokens *int `json:"max_completion_tokens"`
		Messages            []struct {
			openai.Message
			ReasoningContent string `json:"reasoning_content"`
		} `json:"messages"`
	}
	if err := json.NewDecoder(body).Decode(&req); err != nil {
		return nil, false, err
	}
	chat := req.ChatCompletionRequest
	if chat.MaxTokens == nil {
		chat.MaxTokens = req.MaxCompletionTokens
	}
	for _, m := range req.Messages {
		// Agents give an empty answer back without content, which Ollama refuses.
		if parts, isList := m.Content.([]any); m.Content == nil || isList && len(parts) == 0 {
			m.Content = ""
		}
		// Templates leave out a role that they do not know.
		if m.Role == "developer" {
			m.Role = "system"
		}
		if m.Reasoning == "" {
			m.Reasoning = m.ReasoningContent
		}
		chat.Messages = append(chat.Messages, m.Message)
	}
	if len(chat.Messages) == 0 {
		return nil, false, errors.New("messages is empty")
	}
	if native, err = openai.FromChatRequest(chat); err != nil {
		return nil, false, err
	}
	native.Stream, native.KeepAlive = new(true), nil
	return native, chat.Stream, nil
}

// malformedToolCall matches what Ollama's parsers say of a tool call that the model got wrong. They say it as a 500.
var malformedToolCall = regexp.MustCompile(
	`^(error parsing tool call|XML syntax error|expected element|invalid character` +
		`|failed to parse (JSON|XML|function call|arguments|value|.*tool call)` +
		`|unexpected end of JSON|json: cannot unmarshal|tool '.*' not found|empty .*name|mismatched arg_key` +
		`|invalid (function call format|argument format|object entry))`)

// errorBody puts one of Ollama's errors as a provider of Chat Completions would.
func errorBody(status int, message string) (int, []byte) {
	detail := map[string]any{"message": message, "type": "api_error"}
	if status >= http.StatusInternalServerError && malformedToolCall.MatchString(message) {
		status, detail["code"] = http.StatusBadRequest, "tool_use_failed"
		detail["message"] = "the model's tool call could not be read: " + message
	}
	if status < http.StatusInternalServerError {
		detail["type"] = "invalid_request_error"
	}
	body, _ := json.Marshal(map[string]any{"error": detail}) // only strings
	return status, body
}

func errorResponse(status int, message string) *http.Response {
	status, body := errorBody(status, message)
	return response(status, "application/json", io.NopCloser(bytes.NewReader(body)))
}

func response(status int, contentType string, body io.ReadCloser) *http.Response {
	return &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)),
		Header: http.Header{"Content-Type": {contentType}}, Body: body, ContentLength: -1,
	}
}

// completion turns Ollama's reply into the one that was asked for.
func completion(resp *http.Response, model string, stream bool) (*http.Response, error) {
	a := &answer{id: "chatcmpl-" + rand.Text(), model: model, body: resp.Body, lines: json.NewDecoder(resp.Body)}
	if resp.StatusCode == http.StatusOK && stream {
		return response(http.StatusOK, "text/event-stream", a), nil
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		return a.collect()
	}
	text, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	var failure struct{ Error string }
	if json.Unmarshal(text, &failure) != nil || failure.Error == "" {
		failure.Error = string(text)
	}
	if resp.StatusCode == http.StatusInternalServerError && strings.Contains(failure.Error, repeatLimit) {
		return completion(response(http.StatusOK, "", http.NoBody), model, stream) //nolint:bodyclose // there is none
	}
	refused := errorResponse(resp.StatusCode, failure.Error)
	refused.Header["Retry-After"] = resp.Header["Retry-After"]
	return refused, nil
}
