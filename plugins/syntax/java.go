package syntax

import (
	"bytes"
	"unicode/utf8"

	"github.com/smacker/go-tree-sitter/java"
	"golang.org/x/text/encoding/charmap"
)

// Java returns the grammar of Java. It expects UTF-8: see [DecodeJava].
func Java() Language { return Language{java.GetLanguage()} }

// DecodeJava turns a Java file into UTF-8 with "\n" line ends. Lines keep their
// numbers. A Java file does not declare its encoding, so one that is not UTF-8
// is read as ISO 8859-1, which keeps different bytes different.
func DecodeJava(data []byte) []byte {
	data, _ = unixText(data)
	if utf8.Valid(data) {
		return data
	}
	text, _ := charmap.ISO8859_1.NewDecoder().Bytes(data) // Every byte is valid.
	return text
}

// unixText drops a UTF-8 byte order mark, and makes every line end "\n".
func unixText(data []byte) (text []byte, marked bool) {
	data, marked = bytes.CutPrefix(data, []byte("\xef\xbb\xbf"))
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), marked
}
