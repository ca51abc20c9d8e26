package agentrun

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const redacted = "[redacted]"

// Redactor hides the secrets that an agent was given.
type Redactor struct {
	// forms has each way in which a secret may be written. The longest come first: a secret that contains another would
	// otherwise be hidden only in part.
	forms [][]byte
	// starts is true for the first byte of each form.
	starts [256]bool
	// exempt, if set, says that a form is to be left as it is.
	exempt func(form string) bool
}

// NewRedactor takes the secrets' values by name.
func NewRedactor(named map[string]string) *Redactor {
	// Hiding "1" or "true" would garble a log, and protect nothing.
	const shortest = 6
	r := &Redactor{}
	for _, value := range named {
		if len(value) < shortest {
			continue
		}
		// A terminal adds CR to each LF, a tool's arguments are JSON, and an address is escaped.
		quoted := strconv.Quote(value)
		encoded, _ := json.Marshal(value) // a plain string
		forms := []string{
			value, strings.ReplaceAll(value, "\n", "\r\n"), quoted[1 : len(quoted)-1],
			string(encoded[1 : len(encoded)-1]),
			strings.ReplaceAll(quoted[1:len(quoted)-1], "/", `\/`), url.QueryEscape(value),
		}
		slices.Sort(forms)
		for _, form := range slices.Compact(forms) {
			r.forms, r.starts[form[0]] = append(r.forms, []byte(form)), true
		}
	}
	slices.SortFunc(r.forms, func(a, b []byte) int { return len(b) - len(a) })
	return r
}

// Idle reports whether there is nothing to hide.
func (r *Redactor) Idle() bool { return len(r.forms) == 0 }

// hide replaces the secrets in text. If more may follow, it holds back an
// ending that may be the start of one.
func (r *Redactor) hide(text []byte, more bool) (out, held []byte) {
	done := 0
	for at := 0; at < len(text); at++ {
		if !r.starts[text[at]] {
			continue
		}
		rest := text[at:]
		for _, form := range r.forms {
			if more && len(rest) < len(form) && bytes.HasPrefix(form, rest) {
				return append(out, text[done:at]...), rest
			} else if bytes.HasPrefix(rest, form) && (r.exempt == nil || !r.exempt(string(form))) {
				out, done = append(append(out, text[done:at]...), redacted...), at+len(form)
				at = done - 1
				break
			}
		}
	}
	return append(out, text[done:]...), nil
}

// Replace hides the secrets in a whole text.
func (r *Redactor) Replace(text string) string {
	if r.Idle() {
		return text
	}
	out, _ := r.hide([]byte(text), false)
	return string(out)
}

// Fields hides the secrets in every text of a JSON object, its keys included.
func (r *Redactor) Fields(fields map[string]any) map[string]any {
	if r.Idle() || fields == nil {
		return fields
	}
	var plain map[string]any
	if data, err := json.Marshal(fields); err != nil || json.Unmarshal(data, &plain) != nil {
		return nil // it could not have been stored either
	}
	return r.value(plain).(map[string]any)
}

func (r *Redactor) value(v any) any {
	switch v := v.(type) {
	case string:
		return r.Replace(v)
	case []any:
		for i := range v {
			v[i] = r.value(v[i])
		}
	case map[string]any:
		hidden := map[string]any{}
		for key, value := range v {
			hidden[r.Replace(key)] = r.value(value)
		}
		return hidden
	}
	return v
}

// Err hides the secrets in an error's message, and keeps its kind.
func (r *Redactor) Err(err error) error {
	if err == nil || r.Idle() {
		return err
	}
	return redactedError{r.Replace(err.Error()), err}
}

type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.cause }

// Writer hides the secrets in a stream, however it is cut. Close writes the
// last of it, and leaves dst open.
func (r *Redactor) Writer(dst io.Writer) io.WriteCloser {
	return &redactingWriter{secrets: r, dst: dst}
}

type redactingWriter struct {
	secrets *Redactor
	dst     io.Writer
	held    []byte
}

func (w *redactingWriter) Write(p []byte) (int, error) {
	if w.secrets.Idle() {
		return w.dst.Write(p)
	}
	var out []byte
	out, w.held = w.secrets.hide(append(w.held, p...), true)
	_, err := w.dst.Write(out)
	return len(p), err
}

func (w *redactingWriter) Close() error {
	_, err := io.WriteString(w.dst, w.secrets.Replace(string(w.held)))
	return err
}
