package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// A node is one valid JSON value, or nil for one that is absent. Requests run to
// megabytes and precede the first byte, so they are sliced rather than decoded.
// That also keeps the order of a schema's properties, which steers a model.
type node []byte

// parse returns nil unless data is JSON. A request is nearly all strings, which [json.Valid] is slow on, so that
// gets only what is left without their contents. gjson.Valid has no limit on nesting, and would overflow the stack.
func parse(data []byte) node {
	outline := make([]byte, 0, 64+len(data)/32)
	for rest := data; len(rest) > 0; {
		i := bytes.IndexByte(rest, '"')
		if i < 0 {
			outline = append(outline, rest...)
			break
		}
		length := stringLength(rest[i+1:])
		if length < 0 {
			return nil
		}
		outline, rest = append(append(outline, rest[:i]...), `""`...), rest[i+length+2:]
	}
	if !json.Valid(outline) {
		return nil
	}
	return bytes.TrimSpace(data)
}

// ordinary has the bytes that stand for themselves in a string.
var ordinary = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= ' ' && c != '"' && c != '\\'
	}
	return table
}()

// stringLength counts the bytes before a string's closing quote, or is negative for a bad string.
func stringLength(data []byte) int {
	for i := 0; ; i += 2 {
		for i < len(data) && ordinary[data[i]] {
			i++
		}
		switch {
		case i < len(data) && data[i] == '"':
			return i
		case i+1 >= len(data) || data[i] != '\\':
			return -1
		case unescaped[data[i+1]] != 0:
		case data[i+1] != 'u' || len(data) < i+6 || len(bytes.TrimLeft(data[i+2:i+6], "0123456789abcdefABCDEF")) > 0:
			return -1
		}
	}
}

func (n node) is(opening byte) bool { return len(n) > 0 && n[0] == opening }
func (n node) set() bool            { return len(n) > 0 && n[0] != 'n' }
func (n node) yes() bool            { return n.is('t') }

func (n node) contains(text string) bool { return bytes.Contains(n, []byte(text)) }

// mayContain is false only if n lacks the text however its letters are escaped. It spares splitting a large value.
func (n node) mayContain(texts ...string) bool {
	return slices.ContainsFunc(texts, n.contains) || n.contains(`\u00`)
}

func (n node) object() object {
	o := object{}
	for key, value := range n.members() {
		o[key.name()] = value
	}
	return o
}

func (n node) get(path ...string) node {
	for _, name := range path {
		var found node
		for key, value := range n.members() {
			if key.name() == name {
				found = value
			}
		}
		n = found
	}
	return n
}

// text shares its bytes with n, which nothing changes once it is parsed.
func (n node) text() escaped {
	if !n.is('"') {
		return ""
	}
	return escaped(share(n[1 : len(n)-1]))
}

// str returns a copy, which can be kept without keeping the whole request.
func (n node) str() string { return n.text().plain() }

// name is like str, but makes no copy if it need not.
func (n node) name() string {
	if bytes.IndexByte(n, '\\') < 0 {
		return string(n.text())
	}
	return n.str()
}

// float is nil unless n is a number that can be an amount.
func (n node) float() *float64 {
	if f, err := strconv.ParseFloat(string(n), 64); err == nil && f >= 0 && f < 1e15 {
		return &f
	}
	return nil
}

func (n node) count() *int64 {
	if f := n.float(); f != nil {
		return new(int64(*f))
	}
	return nil
}

// firstSet returns the first node that is neither absent nor null.
func firstSet(nodes ...node) node {
	if i := slices.IndexFunc(nodes, node.set); i >= 0 {
		return nodes[i]
	}
	return nil
}
