package wire

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// A memory has what Responses and Messages want back of their answers and no other format has a place for.
type memory struct {
	// answers are found by their first call, or else by their text and position.
	answers map[string]*pastAnswer
	// budgetOnly is set once the model has refused adaptive thinking.
	budgetOnly bool
	key        string
}

type pastAnswer struct {
	pieces []piece
	// refused is set once the provider would not take the reasoning back.
	refused bool
}

// A piece is a block of Messages or an item of Responses, in an answer.
type piece struct {
	kind blockKind
	// whole is reasoning as the provider wants it back, with its signature.
	whole node
	text  escaped
	call  *pastCall
	// callID is the id that the agent got.
	callID string
	// id and phase are Responses' own.
	id, phase string
	// A block of Messages gathers here while it streams.
	streamed  []byte
	signature escaped
}

func (p piece) isReasoning() bool { return p.kind == reasoningBlock }
func (p piece) isText() bool      { return p.kind == textBlock }
func (p piece) isCall() bool      { return p.kind == callBlock }

// cacheKey sends all of a trial's requests to where its prompt is cached.
func (m *memory) cacheKey() string {
	if m.key == "" {
		m.key = rand.Text()
	}
	return m.key
}

// textKey ignores white space, which agents trim.
func textKey(position int, text string) string {
	return fmt.Sprintf("%d %x", position, sha256.Sum256([]byte(strings.Join(strings.Fields(text), ""))))
}

// keep takes an answer whose calls have the ids that the agent got.
func (t *Translator) keep(d *decoder, position int) {
	if len(d.pieces) == 0 {
		return
	}
	calls := d.calls
	for i := range d.pieces {
		switch p := &d.pieces[i]; {
		case p.isReasoning() && p.whole == nil:
			p.whole = encode(object{"type": "thinking", "thinking": escaped(p.streamed), "signature": p.signature})
		case p.isText():
			p.text += escaped(p.streamed)
		case p.isCall() && len(calls) > 0:
			p.callID, calls = calls[0].id, calls[1:]
		}
		d.pieces[i].streamed, d.pieces[i].signature = nil, ""
	}
	key := textKey(position, d.text.String())
	if len(d.calls) > 0 {
		key = d.calls[0].id
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.past.answers == nil {
		t.past.answers = map[string]*pastAnswer{}
	}
	t.past.answers[key] = &pastAnswer{pieces: d.pieces}
}

func (m *memory) find(said turn, position int) (found pastAnswer) {
	var answer *pastAnswer
	if len(said.calls) > 0 {
		answer = m.answers[said.calls[0].id]
	} else if len(m.answers) > 0 {
		answer = m.answers[textKey(position, said.text().plain())]
	}
	if answer != nil {
		found = *answer
	}
	return found
}

// replay returns a past answer in the order that the provider gave it, with its reasoning.
// The text and the calls are the agent's, which may have changed them.
func (t translation) replay(said turn, position int) []piece {
	answer := t.past.find(said, position)
	pieces := make([]piece, 0, max(len(answer.pieces), len(said.calls)+len(said.parts)))
	pieces = append(pieces, answer.pieces...)
	if answer.refused {
		t.drop("earlier reasoning")
		pieces = slices.DeleteFunc(pieces, piece.isReasoning)
	}
	calls := said.calls
	for i, p := range pieces {
		if !p.isCall() {
			continue
		}
		// A call that the agent left out becomes an empty text, which goes below.
		pieces[i] = piece{kind: textBlock}
		if len(calls) > 0 && calls[0].id == p.callID {
			pieces[i], calls = piece{kind: callBlock, id: p.id, call: &calls[0]}, calls[1:]
		}
	}
	for i := range calls {
		pieces = append(pieces, piece{kind: callBlock, call: &calls[i]})
	}
	pieces = placeText(pieces, said.text())
	// Neither format takes reasoning that led to nothing.
	for len(pieces) > 0 && pieces[len(pieces)-1].isReasoning() {
		pieces = pieces[:len(pieces)-1]
	}
	return pieces
}

// placeText leaves several texts as they were if the agent only joined them. Else the agent's text is the only one.
func placeText(pieces []piece, text escaped) []piece {
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.isText() && p.text.blank() })
	var given turn
	for _, p := range pieces {
		if p.isText() {
			given.parts = append(given.parts, part{text: p.text})
		}
	}
	if len(given.parts) > 1 && textKey(0, given.text().plain()) == textKey(0, text.plain()) {
		return pieces
	}
	only := piece{kind: textBlock}
	at := slices.IndexFunc(pieces, piece.isText)
	if at >= 0 {
		only = pieces[at]
	} else if at = slices.IndexFunc(pieces, piece.isCall); at < 0 {
		at = len(pieces)
	}
	pieces = slices.DeleteFunc(pieces, piece.isText)
	only.text = text
	if text.blank() {
		return pieces
	}
	return slices.Insert(pieces, at, only)
}

var (
	notAdaptive = lazy.Regexp(`(?i)adaptive|support the effort param`)
	// Claude binds its thinking to all that came before, so a tool that Codex adds on the way makes it invalid.
	staleReasoning = lazy.Regexp(`(?i)invalid .?signature.? in .?thinking|blocks .* cannot be modified` +
		`|invalid_encrypted_content|encrypted content .*could not be|without its required (following|.reasoning.) item`)
)

// learn reports whether the provider refused the thinking that a translation chose, or reasoning that it gave back.
func (m *memory) learn(body []byte, refusal *Error) (learned bool) {
	words := refusal.Code + " " + refusal.Message
	if notAdaptive().MatchString(words) && node(body).get("thinking", "type").str() == "adaptive" {
		m.budgetOnly = true
		return true
	}
	if !staleReasoning().MatchString(words) {
		return false
	}
	sent := func(p piece) bool { return p.isReasoning() && bytes.Contains(body, p.whole) }
	for _, answer := range m.answers {
		if slices.ContainsFunc(answer.pieces, sent) {
			answer.refused, learned = true, true
		}
	}
	return learned
}
