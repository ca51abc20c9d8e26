package lang

import (
	"bytes"
	"errors"

	"assay/plugins/textfile"
)

// MaxBytes is the size of the largest source file that is parsed.
const MaxBytes = 1 << 20

// ErrLimit is wrapped by every refusal of a source that is past a limit.
var ErrLimit = errors.New("past a limit")

// UnixText drops a UTF-8 byte order mark, and makes every line end "\n".
func UnixText(data []byte) (text []byte, marked bool) {
	text = textfile.TrimBOM(data)
	marked = len(text) < len(data)
	if bytes.IndexByte(text, '\r') < 0 {
		return text, marked // That saves two copies.
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), marked
}
