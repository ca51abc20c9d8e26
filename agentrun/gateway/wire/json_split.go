package wire

import (
	"bytes"
	"iter"
)

// This file splits valid JSON into its values, without decoding them. gjson, which reads the small replies elsewhere,
// does not do for a request:
//   - It unescapes each string that it walks past, so that translating a full context takes 40 to 60% longer.
//   - Its paths find the first of two equal keys, and Python's and Go's servers the last. The gateway would check one
//     tool, and the provider run another.

// next cuts the first value off the inside of an object or a list.
func next(data []byte) (value node, rest []byte) {
	data = skipSeparators(data)
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return data[:i], data[i:]
			}
			depth--
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return data[:i], data[i:]
			}
			continue
		default:
			continue
		}
		if depth == 0 {
			return data[:i+1], data[i+1:]
		}
	}
	return data, nil
}

func skipSeparators(data []byte) []byte {
	for len(data) > 0 && (data[0] <= ' ' || data[0] == ',' || data[0] == ':') {
		data = data[1:]
	}
	return data
}

func closingQuote(data []byte, i int) int {
	for {
		i += 1 + bytes.IndexByte(data[i+1:], '"')
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

func (n node) list() (items []node) {
	if !n.is('[') {
		return nil
	}
	for item, rest := next(n[1 : len(n)-1]); len(item) > 0; item, rest = next(rest) {
		items = append(items, item)
	}
	return items
}

func (n node) members() iter.Seq2[node, node] {
	return func(yield func(key, value node) bool) {
		if !n.is('{') {
			return
		}
		for key, rest := next(n[1 : len(n)-1]); len(key) > 0; key, rest = next(rest) {
			var value node
			if value, rest = next(rest); !yield(key, value) {
				return
			}
		}
	}
}

// fields splits an object once, for when several of its members are wanted.
func (n node) fields() map[string]node {
	// This is short enough to be inlined, which keeps the map off the heap.
	fields := map[string]node{}
	readFields(n, fields)
	return fields
}

// readFields reads the object that data starts with, if any, and returns what follows the value.
func readFields(data []byte, into map[string]node) (rest []byte) {
	if !node(data).is('{') {
		_, rest = next(data)
		return rest
	}
	for rest = skipSeparators(data[1:]); rest[0] != '}'; rest = skipSeparators(rest) {
		var key, value node
		key, rest = next(rest)
		value, rest = next(rest)
		into[key.name()] = value
	}
	return rest[1:]
}

// objects yields the fields of each item of a list, in one pass. The map is the same each time.
func (n node) objects() iter.Seq[map[string]node] {
	return func(yield func(map[string]node) bool) {
		if !n.is('[') {
			return
		}
		fields := map[string]node{}
		for rest := skipSeparators(n[1 : len(n)-1]); len(rest) > 0; rest = skipSeparators(rest) {
			clear(fields)
			rest = readFields(rest, fields)
			if !yield(fields) {
				return
			}
		}
	}
}
