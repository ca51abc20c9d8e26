package agentrun

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
)

const redacted = "[redacted]"

// redactor hides the secrets that an agent was given.
type redactor struct {
	*strings.Replacer
	// secrets has the longest first, so that one inside another leaves nothing behind.
	secrets []string
}

func newRedactor(named map[string]string) *redactor {
	// Hiding "1" or "true" would garble a log, and protect nothing.
	const shortest = 6
	r := &redactor{}
	for _, value := range named {
		if len(value) >= shortest {
			// A terminal adds CR to each LF, and a tool's arguments are JSON.
			quoted := strconv.Quote(value)
			r.secrets = append(r.secrets, value, strings.ReplaceAll(value, "\n", "\r\n"), quoted[1:len(quoted)-1])
		}
	}
	slices.SortFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range r.secrets {
		pairs = append(pairs, secret, redacted)
	}
	r.Replacer = strings.NewReplacer(pairs...)
	return r
}

// redactingWriter holds back an ending that may be the start of a secret.
type redactingWriter struct {
	*redactor
	dst  io.Writer
	held []byte
}

func (w *redactingWriter) Write(p []byte) (int, error) {
	if len(w.secrets) == 0 {
		return w.dst.Write(p)
	}
	w.held = append(w.held, p...)
	var out []byte
	for len(w.held) > 0 {
		i := slices.IndexFunc(w.secrets, func(secret string) bool {
			n := min(len(secret), len(w.held))
			return secret[0] == w.held[0] && bytes.Equal(w.held[:n], []byte(secret[:n]))
		})
		if i < 0 {
			out, w.held = append(out, w.held[0]), w.held[1:]
		} else if n := len(w.secrets[i]); n <= len(w.held) {
			out, w.held = append(out, redacted...), w.held[n:]
		} else {
			break
		}
	}
	_, err := w.dst.Write(out)
	return len(p), err
}

func (w *redactingWriter) flush() error {
	_, err := io.WriteString(w.dst, w.Replace(string(w.held)))
	return err
}
