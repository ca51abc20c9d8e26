package ollama

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/openai"
)

// repeatLimit is in the error with which newer releases stop a model that keeps writing one token.
// Older ones just end the reply.
const repeatLimit = "token repeat limit reached"

// An answer reads Ollama's native stream. As a reader, it gives the events of Chat Completions.
type answer struct {
	id, model string
	body      io.Closer
	lines     *json.Decoder

	// uncounted is set if Ollama stopped the model, after which it gives no counts.
	uncounted     bool
	began, called bool
	events        bytes.Buffer
	ended         error
}

// next returns a part of the answer. What Ollama itself reports is an [api.StatusError].
func (a *answer) next() (api.ChatResponse, error) {
	var line struct {
		api.ChatResponse
		Error  string
		Status int
	}
	switch err := a.lines.Decode(&line); {
	// A loop is the model's failure and not the server's, so it ends as it would have: at a limit.
	// A server that dies ends the body uncleanly.
	case errors.Is(err, io.EOF), strings.Contains(line.Error, repeatLimit):
		a.uncounted = true
		return api.ChatResponse{Model: a.model, Done: true, DoneReason: "length"}, nil
	case err != nil:
		return api.ChatResponse{}, err
	case line.Error != "":
		status := cmp.Or(line.Status, http.StatusInternalServerError)
		return api.ChatResponse{}, api.StatusError{StatusCode: status, ErrorMessage: line.Error}
	}
	return line.ChatResponse, nil
}

func (a *answer) usage(last api.ChatResponse) *openai.Usage {
	if a.uncounted {
		return nil
	}
	return new(openai.ToUsage(last))
}

func (a *answer) collect() (*http.Response, error) {
	var content, thinking strings.Builder
	var calls []api.ToolCall
	var part api.ChatResponse
	for !part.Done {
		var err error
		part, err = a.next()
		if failure, ok := errors.AsType[api.StatusError](err); ok {
			return errorResponse(failure.StatusCode, failure.ErrorMessage), nil
		} else if err != nil {
			return nil, err
		}
		content.WriteString(part.Message.Content)
		thinking.WriteString(part.Message.Thinking)
		calls = append(calls, part.Message.ToolCalls...)
	}
	part.Message = api.Message{
		Role: "assistant", Content: content.String(), Thinking: thinking.String(), ToolCalls: calls,
	}
	body, err := json.Marshal(struct {
		openai.ChatCompletion
		Usage *openai.Usage `json:"usage,omitempty"`
	}{openai.ToChatCompletion(a.id, part), a.usage(part)})
	if err != nil {
		return nil, err
	}
	return response(http.StatusOK, "application/json", io.NopCloser(bytes.NewReader(body))), nil
}

func (a *answer) Read(p []byte) (int, error) {
	for a.events.Len() == 0 {
		if a.ended != nil {
			return 0, a.ended
		}
		a.ended = a.addEvents()
	}
	return a.events.Read(p)
}

func (a *answer) Close() error { return a.body.Close() }

// addEvents returns [io.EOF] with the last of them.
func (a *answer) addEvents() error {
	part, err := a.next()
	if failure, ok := errors.AsType[api.StatusError](err); ok {
		_, body := errorBody(failure.StatusCode, failure.ErrorMessage)
		fmt.Fprintf(&a.events, "data: %s\n\n", body)
		return io.EOF
	} else if err != nil {
		return err
	}
	chunks := openai.ToStreamChunks(a.id, part, !a.began)
	a.began, a.called = true, a.called || len(part.Message.ToolCalls) > 0
	if part.Done {
		finish := openai.FinishChunk(a.id, part, a.called)
		chunks = append(chunks, finish)
		finish.Usage = a.usage(part)
		if finish.Usage != nil {
			finish.Choices = []openai.ChunkChoice{}
			chunks = append(chunks, finish)
		}
	}
	for _, chunk := range chunks {
		data, err := json.Marshal(chunk)
		if err != nil {
			return err
		}
		fmt.Fprintf(&a.events, "data: %s\n\n", data)
	}
	if !part.Done {
		return nil
	}
	a.events.WriteString("data: [DONE]\n\n")
	return io.EOF
}
