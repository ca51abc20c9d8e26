package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// Relay carries one reply to the agent. Bytes go out as they come, up to the
// first that the agent could act on. Those wait for [Relay.Finish], so that a call
// is on record before its effects, and a broken answer has none.
type Relay struct {
	request *Request
	decoder decoder
	held    []byte
	started bool

	// The rest is for a translated reply. open is the block being written, and
	// the two counts are the bytes of the decoder's reasoning and text that have been written.
	writer          writer
	open            *block
	reasoning, text int
	live            *partialCall
}

// A block is a run of reasoning or text, or one tool call.
type block struct {
	kind    blockKind
	content strings.Builder
	callID  string
	tool    tool
}

type blockKind int

const (
	reasoningBlock blockKind = iota
	textBlock
	callBlock
)

// A writer puts an answer into the agent's format, as events and as one document.
type writer interface {
	start(model string)
	openBlock(*block)
	extend(b *block, more string)
	closeBlock(*block)
	// ping shows that the stream is alive.
	ping()
	finish(*decoder) (document []byte)
	// take returns the events since it was last called.
	take() []byte
}

// Relay starts on a reply to the request.
func (r *Request) Relay() *Relay {
	relay := &Relay{request: r}
	if r.translator == nil {
		return relay
	}
	relay.decoder.translated = true
	switch r.Wire {
	case sdk.WireMessages:
		relay.writer = &messagesWriter{}
	case sdk.WireResponses:
		relay.writer = &responsesWriter{}
	default:
		relay.writer = &chatWriter{}
	}
	return relay
}

func (r *Relay) read(data []byte) *Error {
	if string(data) == doneMark {
		// Some servers name no finish_reason, but none says this in the middle.
		r.decoder.over, r.decoder.actionable = true, true
		r.decoder.finished = r.decoder.finished || r.decoder.text.Len() > 0 || len(r.decoder.calls) > 0
		return nil
	}
	root := parse(data)
	if root == nil {
		// Skipping it could leave a hole in a tool's arguments.
		return &Error{Status: http.StatusBadGateway, Message: "the answer is not JSON: " + clip(string(data), 300)}
	}
	event := root.fields()
	r.decoder.host = cmp.Or(hostIn(event), r.decoder.host)
	switch cmp.Or(r.request.to, r.request.Wire) {
	case sdk.WireResponses:
		r.decoder.readResponses(event)
	case sdk.WireMessages:
		r.decoder.readMessages(event)
	default:
		r.decoder.readChat(event)
	}
	return errorIn(event)
}

// Event takes the next event of a stream, and returns what to send now.
func (r *Relay) Event(e Event) ([]byte, *Error) {
	if len(e.Data) > 0 {
		if err := r.read(e.Data); err != nil {
			return nil, err
		}
	} else if !r.started {
		// Until something is sent, the call can still be tried again.
		return nil, nil
	}
	if r.writer != nil {
		r.write()
		out := r.writer.take()
		// The event was a keep-alive, hidden reasoning, or part of a call that waits.
		if len(out) == 0 && !r.decoder.finished {
			r.writer.ping()
			out = r.writer.take()
		}
		return out, nil
	}
	r.started = true
	if r.decoder.actionable {
		r.held = append(r.held, r.withKnownStop(e.Raw)...)
		return nil, nil
	}
	return e.Raw, nil
}

var (
	chatStops = []string{"", "stop", "length", "tool_calls", "function_call", "content_filter"}
	// cutShort has other servers' words for an answer that met its limit, such as Mistral's model_length.
	cutShort     = lazy.Regexp(`(?i)length|max_tokens`)
	finishReason = lazy.Regexp(`"finish_reason"\s*:\s*"[^"\\]+"`)
)

// withKnownStop replaces a provider's own finish reason, such as Together's "eos". opencode takes one that it does
// not know for an unfinished answer, and asks again without end.
func (r *Relay) withKnownStop(reply []byte) []byte {
	if r.request.Wire != sdk.WireChat || slices.Contains(chatStops, r.decoder.stop) {
		return reply
	}
	stop := "stop"
	if cutShort().MatchString(r.decoder.stop) {
		stop = "length"
	} else if len(r.decoder.calls) > 0 {
		stop = "tool_calls"
	}
	return finishReason().ReplaceAllLiteral(reply, []byte(`"finish_reason":"`+stop+`"`))
}

// Over reports whether the stream has said all that it will.
func (r *Relay) Over() bool { return r.decoder.over }

// Document takes a reply that is not a stream.
func (r *Relay) Document(body []byte) *Error {
	if err := r.read(body); err != nil {
		return err
	}
	if !r.decoder.finished {
		return &Error{Status: http.StatusBadGateway, Message: "the reply holds no answer: " + clip(string(body), 300)}
	}
	r.held = r.withKnownStop(body)
	return nil
}

// Finished reports whether the answer is whole.
func (r *Relay) Finished() bool { return r.decoder.finished }

// write passes on what is new. Only the first call goes out as it comes: Chat
// Completions may interleave calls, and the other formats may not.
func (r *Relay) write() {
	d := &r.decoder
	if !r.started {
		r.started = true
		r.writer.start(d.model)
	}
	if r.live == nil {
		r.writeProse()
		if len(d.calls) == 0 || d.calls[0].name.name == "" || d.calls[0].arguments.Len() == 0 {
			return
		}
		r.live = d.calls[0]
		r.openCall(r.live)
	}
	if r.open.tool.kind == function && !d.actionable {
		r.extend(r.live.arguments.String()[r.open.content.Len():])
	}
}

func (r *Relay) writeProse() {
	for kind, more := range []string{r.decoder.reasoning.String()[r.reasoning:], r.decoder.text.String()[r.text:]} {
		if more == "" {
			continue
		}
		if r.open == nil || r.open.kind != blockKind(kind) {
			// Messages has no blank blocks, and models often put a newline before a call.
			if strings.TrimSpace(more) == "" {
				continue
			}
			r.openBlock(&block{kind: blockKind(kind)})
		}
		r.extend(more)
		if blockKind(kind) == reasoningBlock {
			r.reasoning += len(more)
		} else {
			r.text += len(more)
		}
	}
}

func (r *Relay) openBlock(b *block) {
	if r.open != nil {
		r.writer.closeBlock(r.open)
	}
	r.open = b
	if b != nil {
		r.writer.openBlock(b)
	}
}

func (r *Relay) openCall(call *partialCall) {
	r.openBlock(&block{
		kind: callBlock, callID: r.request.translator.claimID(call.id), tool: r.request.names.tool(call.name.name),
	})
}

func (r *Relay) extend(more string) {
	if more != "" {
		r.open.content.WriteString(more)
		r.writer.extend(r.open, more)
	}
}

// Finish returns the rest of a whole answer: events if stream is set, else the
// document. A reply that is passed through stays what it was.
func (r *Relay) Finish(stream bool) []byte {
	if r.writer == nil {
		return r.held
	}
	r.write()
	for _, call := range r.decoder.calls {
		if call != r.live {
			r.openCall(call)
		}
		arguments := cmp.Or(call.arguments.String(), "{}")
		if r.open.tool.kind == freeForm {
			arguments = freeFormText(arguments)
		}
		r.extend(arguments[r.open.content.Len():])
		// From here on the call is what the agent got.
		call.id, call.name = r.open.callID, r.open.tool.name
		call.arguments.Reset()
		call.arguments.WriteString(arguments)
	}
	r.writeProse()
	r.openBlock(nil)
	r.request.translator.remember(&r.decoder)
	r.request.translator.keep(&r.decoder, r.request.position)
	document := r.writer.finish(&r.decoder)
	if stream {
		return r.writer.take()
	}
	return document
}

// freeFormText unwraps a free-form tool's text, under whatever name the model gave its one argument.
func freeFormText(arguments string) string {
	root := parse([]byte(arguments))
	fields := root.fields()
	for name, value := range fields {
		if value.is('"') && (name == freeFormField || len(fields) == 1) {
			return value.str()
		}
	}
	return cmp.Or(root.str(), arguments)
}

// asObject returns arguments on one line, or no arguments if they are not an object.
func asObject(arguments string) node {
	var line bytes.Buffer
	if json.Compact(&line, []byte(arguments)) != nil || !node(line.Bytes()).is('{') {
		return node("{}")
	}
	return line.Bytes()
}

// Answer returns what has come so far.
func (r *Relay) Answer() Answer {
	d := &r.decoder
	a := Answer{
		Model: clip(d.model, 200), Host: d.host, ID: clip(d.id, 200), Stop: clip(d.stop, 100),
		Text: d.text.String(), Reasoning: d.reasoning.String(), Usage: d.usage,
	}
	for _, call := range d.calls {
		a.ToolCalls = append(a.ToolCalls, ToolCall{call.id, call.name.String(), cmp.Or(call.arguments.String(), "{}")})
	}
	return a
}
