package pyast

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/textfile"
)

// Splice puts code in the place of a range of a file's decoded text.
type Splice struct {
	Start, End int
	Code       string
}

// Edit returns a file with splices made, which must not overlap. It keeps the
// file's encoding and byte order mark, and the line ends outside the splices.
func Edit(data []byte, splices []Splice) ([]byte, error) {
	enc, err := declaredEncoding(lang.UnixText(data))
	if err != nil {
		return nil, err
	}
	body := textfile.TrimBOM(data)
	rest, err := enc.NewDecoder().Bytes(body)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(rest, []byte("\r\n")) {
		newline = "\r\n"
	}
	var text []byte
	at := 0
	for _, s := range slices.SortedStableFunc(slices.Values(splices), byStart) {
		kept, from := cutDecoded(rest, s.Start-at)
		_, rest = cutDecoded(from, s.End-s.Start)
		text, at = append(text, kept...), s.End
		for _, r := range strings.ReplaceAll(s.Code, "\n", newline) {
			if _, err := enc.NewEncoder().String(string(r)); err != nil {
				text = fmt.Append(text, escape(r))
			} else {
				text = append(text, string(r)...)
			}
		}
	}
	text, err = enc.NewEncoder().Bytes(append(text, rest...))
	return slices.Concat(data[:len(data)-len(body)], text), err
}

func byStart(a, b Splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }

// cutDecoded cuts text after what is n bytes long once "\r\n" has become "\n".
func cutDecoded(text []byte, n int) (before, after []byte) {
	at := 0
	for ; n > 0 && at < len(text); n-- {
		if bytes.HasPrefix(text[at:], []byte("\r\n")) {
			at++
		}
		at++
	}
	return text[:at], text[at:]
}
