package wire

import (
	"bytes"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// withNotes puts a note in place of each part that the provider must not get, in a list of messages or of parts.
func (r *Request) withNotes(n node, textOnly bool) (_ node, changed bool) {
	if !n.is('[') && !n.is('{') {
		return n, false
	}
	// Nearly all requests have no such field, plain or escaped, and need not be taken apart.
	suspect := n.mayContain(`url"`, `file_data"`) ||
		r.Wire == sdk.WireMessages && n.contains(`definition"`) || textOnly && n.contains(`image"`)
	if !suspect {
		return n, false
	}
	if n.is('[') {
		var items [][]byte
		for _, item := range n.list() {
			item, differs := r.withNotes(item, textOnly)
			items, changed = append(items, item), changed || differs
		}
		if !changed {
			return n, false
		}
		return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]")), true
	}
	if text := r.noteFor(n, textOnly); text != "" {
		note := object{"type": "text", "text": text}
		if r.Wire == sdk.WireResponses {
			note["type"] = "input_text"
		}
		return encode(note), true
	}
	o := n.object()
	// A tool call's arguments are the agent's own business, so only these are entered.
	for _, name := range []string{"content", "output", "source"} {
		if inner, differs := r.withNotes(n.get(name), textOnly); differs {
			o[name], changed = inner, true
		}
	}
	if !changed {
		return n, false
	}
	return encode(o), true
}

// noteFor is empty for a part that may pass. If the provider fetched addresses, an agent with no network could
// have the project's next release read to it.
func (r *Request) noteFor(part node, textOnly bool) escaped {
	kind := part.get("type")
	switch {
	case hasAddress(part):
		r.drop("address in " + kind.str())
	case r.dropsDefined(part.get("tool")):
	case textOnly && slices.Contains([]string{"image", "image_url", "input_image"}, kind.name()):
		r.drop("images")
		return unseenImage
	default:
		return ""
	}
	return cannotShow(kind)
}

const unseenImage = "[an image, which this model cannot see]"

// hasAddress goes by the end of a field's name, since each server has its own: image_url, audio_url, document_url.
func hasAddress(part node) bool {
	for key, value := range part.members() {
		if strings.HasSuffix(key.name(), "_url") && isAddress(firstSet(value.get("url"), value).str()) {
			return true
		}
	}
	return isAddress(part.get("file", "file_data").str()) || isAddress(part.get("source", "url").str())
}

// isAddress is false for a file that is given inline, as a data URL or in bare base64.
func isAddress(text string) bool {
	return !strings.HasPrefix(text, "data:") && strings.Contains(text, ":")
}

func cannotShow(kind node) escaped { return "[" + kind.text() + " content cannot be shown]" }
