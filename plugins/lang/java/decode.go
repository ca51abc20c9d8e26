package java

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"assay/plugins/lang"
)

// Decode turns a Java file into UTF-8 with "\n" line ends. Lines keep their
// numbers. A Java file does not declare its encoding, so one that is not UTF-8
// is read as ISO 8859-1, which keeps different bytes different.
func Decode(data []byte) []byte {
	data, _ = lang.UnixText(data)
	if utf8.Valid(data) {
		return data
	}
	text, _ := charmap.ISO8859_1.NewDecoder().Bytes(data) // Every byte is valid.
	return text
}
