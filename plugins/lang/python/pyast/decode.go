package pyast

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"

	"assay/plugins/lang"
)

// A coding declaration may be on the second line only if the first holds no code.
var codingLine = regexp.MustCompile(`\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)

// Decode turns a Python file into UTF-8 with "\n" line ends, honouring a
// byte order mark and a coding declaration. Lines keep their numbers.
func Decode(data []byte) ([]byte, error) {
	data, marked := lang.UnixText(data)
	enc, err := declaredEncoding(data, marked)
	switch {
	case err != nil:
		return nil, err
	case enc != encoding.Nop:
		return enc.NewDecoder().Bytes(data)
	case !utf8.Valid(data):
		return nil, errors.New("not UTF-8, and no other encoding is declared")
	}
	return data, nil
}

// declaredEncoding is [encoding.Nop] for UTF-8.
func declaredEncoding(data []byte, marked bool) (encoding.Encoding, error) {
	name := "utf-8"
	if m := codingLine.FindSubmatch(data); m != nil {
		name = strings.ReplaceAll(strings.ToLower(string(m[1])), "_", "-")
	}
	if name == "utf8" || name == "utf-8" || strings.HasPrefix(name, "utf-8-") {
		return encoding.Nop, nil
	}
	if marked {
		return nil, fmt.Errorf("a UTF-8 byte order mark contradicts the declared encoding %s", name)
	}
	enc := lookupEncoding(name)
	if enc == nil {
		return nil, fmt.Errorf("unknown encoding %s", name)
	}
	return enc, nil
}

// lookupEncoding tries the spellings by which Python's names differ from the
// registered ones, such as latin-1 for latin1.
func lookupEncoding(name string) encoding.Encoding {
	for _, suffix := range []string{"-unix", "-dos", "-mac"} {
		name = strings.TrimSuffix(name, suffix)
	}
	name = strings.TrimPrefix(name, "iso-latin-")
	if name == "1" || name == "latin" {
		name = "latin1"
	}
	for _, spelling := range []string{
		name, strings.ReplaceAll(name, "-", ""), strings.Replace(name, "cp932", "sjis", 1),
	} {
		if enc, err := ianaindex.IANA.Encoding(spelling); err == nil && enc != nil {
			return enc
		}
		if enc, err := htmlindex.Get(spelling); err == nil {
			return enc
		}
	}
	return nil
}
