package wire

import (
	"bytes"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// addressFields are where a part of a message, in any format, names a file for the provider to fetch.
var addressFields = [][]string{{"image_url"}, {"image_url", "url"}, {"video_url", "url"}, {"file_url"}, {"file", "file_data"}, {"source", "url"}}

// withoutAddresses puts a note in place of each such part, in a list of messages
// or of parts. Otherwise an agent with no network could have the project's next release read to it.
func (r *Request) withoutAddresses(n node) (_ node, changed bool) {
	// Nearly all requests have no such field, plain or escaped, and need not be taken apart.
	if !n.is('[') && !n.is('{') || !bytes.Contains(n, []byte(`url"`)) && !bytes.Contains(n, []byte(`file_data"`)) && !bytes.Contains(n, []byte(`\u00`)) {
		return n, false
	}
	if n.is('[') {
		var items [][]byte
		for _, item := range n.list() {
			item, differs := r.withoutAddresses(item)
			items, changed = append(items, item), changed || differs
		}
		if !changed {
			return n, false
		}
		return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]")), true
	}
	if slices.ContainsFunc(addressFields, func(path []string) bool { return isAddress(n.get(path...).str()) }) {
		kind := n.get("type")
		r.drop("address in " + kind.str())
		note := object{"type": "text", "text": cannotShow(kind)}
		if r.Wire == sdk.WireResponses {
			note["type"] = "input_text"
		}
		return encode(note), true
	}
	o := n.object()
	// A tool call's arguments are the agent's own business, so only these are entered.
	for _, name := range []string{"content", "output", "source"} {
		if inner, differs := r.withoutAddresses(n.get(name)); differs {
			o[name], changed = inner, true
		}
	}
	if !changed {
		return n, false
	}
	return encode(o), true
}

// isAddress is false for a file that is given inline, as a data URL or in bare base64.
func isAddress(text string) bool {
	return !strings.HasPrefix(text, "data:") && strings.Contains(text, ":")
}

func cannotShow(kind node) escaped { return "[" + kind.text() + " content cannot be shown]" }
