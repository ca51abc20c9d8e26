package wire

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// escaped is the inside of a JSON string. Two of them joined are another.
//
// A request's calls are escaped or unescaped before its first byte can leave. encoding/json
// takes several times as long for that, and with gjson a translation takes 10 to 20% longer.
type escaped string

// share returns data as a string without a copy. Nothing may change data afterwards.
func share(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func (e escaped) plain() string { return share(e.bytes()) }

var unescaped = [256]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', '"': '"', '/': '/', '\\': '\\'}

// bytes returns the plain text in a new slice.
func (e escaped) bytes() []byte {
	out := []byte(e)
	// Escapes only shrink, so the text is rewritten in place, from the first one on.
	n := strings.IndexByte(string(e), '\\')
	if n < 0 {
		return out
	}
	for i := n; i < len(e); i++ {
		switch c := e[i]; {
		case c != '\\':
			out[n] = c
			n++
		case e[i+1] != 'u':
			out[n] = unescaped[e[i+1]]
			i, n = i+1, n+1
		default:
			r, length := e[i:].firstRune()
			i, n = i+length-1, n+utf8.EncodeRune(out[n:], r)
		}
	}
	return out[:n]
}

// firstRune reads the \u0000 that e starts with, or two that make a pair.
func (e escaped) firstRune() (r rune, length int) {
	const one = len(`\u0000`)
	unit := func(at int) rune {
		value, _ := strconv.ParseUint(string(e[at+2:at+one]), 16, 16) // parse has checked the digits
		return rune(value)
	}
	if r = unit(0); utf16.IsSurrogate(r) && strings.HasPrefix(string(e[one:]), `\u`) {
		if pair := utf16.DecodeRune(r, unit(one)); pair != unicode.ReplacementChar {
			return pair, 2 * one
		}
	}
	return r, one
}

// blank reports whether e is all white space, which Messages refuses as a text.
func (e escaped) blank() bool {
	// Code often starts with white space, and is not worth a copy to find its first letter.
	for i := 0; i < len(e); i++ {
		if c := e[i]; c > ' ' && c <= '~' && c != '\\' {
			return false
		} else if c == '\\' && i+1 < len(e) && e[i+1] == 'u' {
			i += len(`u0000`)
		} else if c == '\\' {
			i++
		}
	}
	return strings.TrimSpace(e.plain()) == ""
}

func escape(s string) escaped {
	return escaped(share(appendEscaped(make([]byte, 0, len(s)+len(s)/4), s)))
}

func escapeJSON(v any) escaped { return escape(share(encode(v))) }

func appendEscaped(out []byte, s string) []byte {
	const hex = "0123456789abcdef"
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, string(unicode.ReplacementChar))
	}
	done := 0
	for i := range len(s) {
		c := s[i]
		if ordinary[c] {
			continue
		}
		out, done = append(out, s[done:i]...), i+1
		switch c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, '\\', 'n')
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(out, s[done:]...)
}
