// Package predictions reads SWE-bench prediction files as people save them:
// JSON Lines, a JSON list, or an object keyed by id.
package predictions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"assay/plugins/textfile"
)

// MaxBytes limits a file.
const MaxBytes = 256 << 20

const (
	idField    = "instance_id"
	modelField = "model_name_or_path"
	patchField = "model_patch"
)

// Prediction is one patch for one task.
type Prediction struct {
	// Line is where it starts in the file, from 1.
	Line      int
	ID, Model string
	Patch     []byte
}

// Read returns the predictions in a file. An error names the line.
func Read(r io.Reader) ([]Prediction, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.Decode(r), MaxBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", MaxBytes>>20)
	}
	p := &parser{data: data, dec: json.NewDecoder(bytes.NewReader(data)), line: 1}
	for err == nil && p.skipToValue() {
		switch p.data[p.at] {
		case '[':
			err = p.container(func() error { return p.record("") })
		case '{':
			err = p.object()
		default:
			err = p.errorf("expected a JSON object, not %.40q", p.restOfLine())
		}
	}
	if err == nil && len(p.found) == 0 {
		err = errors.New("the file holds no prediction")
	}
	return p.found, err
}

type parser struct {
	data  []byte
	dec   *json.Decoder
	found []Prediction
	// at is where the next value starts, on line.
	at, line int
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", p.line, fmt.Errorf(format, args...))
}

func (p *parser) restOfLine() []byte {
	line, _, _ := bytes.Cut(p.data[p.at:], []byte("\n"))
	return bytes.TrimSpace(line)
}

// skipToValue moves at and line to the decoder's next value, if there is one.
func (p *parser) skipToValue() bool {
	next := len(p.data) - len(bytes.TrimLeft(p.data[p.dec.InputOffset():], " \t\r\n,:"))
	if next > p.at {
		// A lone CR ends a line too.
		passed := p.data[p.at:next]
		count := func(end string) int { return bytes.Count(passed, []byte(end)) }
		p.line += count("\n") + count("\r") - count("\r\n")
		p.at = next
	}
	return next < len(p.data)
}

// container reads a list or an object, calling item for each of its members.
func (p *parser) container(item func() error) error {
	_, err := p.dec.Token()
	for err == nil && p.dec.More() {
		if err := item(); err != nil {
			return err
		}
	}
	p.skipToValue()
	if err == nil {
		_, err = p.dec.Token()
	}
	if err != nil {
		return p.errorf("not valid JSON: %w", err)
	}
	return nil
}

// object reads one prediction, or predictions keyed by id. In the second, the
// first member is itself an object with a patch.
func (p *parser) object() error {
	peek := json.NewDecoder(bytes.NewReader(p.data[p.at:]))
	var first map[string]json.RawMessage
	_, open := peek.Token()
	_, key := peek.Token()
	if errors.Join(open, key, peek.Decode(&first)) != nil || first[patchField] == nil {
		return p.record("")
	}
	return p.container(func() error {
		p.skipToValue()
		id, err := p.dec.Token()
		if err != nil {
			return p.errorf("not valid JSON: %w", err)
		}
		return p.record(fmt.Sprint(id))
	})
}

func (p *parser) record(key string) error {
	p.skipToValue()
	var fields map[string]json.RawMessage
	err := p.dec.Decode(&fields)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType || (err == nil && fields == nil) {
		return p.errorf("expected a JSON object, not %.40q", p.restOfLine())
	} else if err != nil {
		return p.errorf("not valid JSON: %w", err)
	}
	values := map[string][]byte{}
	for _, name := range []string{idField, modelField, patchField} {
		if raw := fields[name]; bytes.HasPrefix(raw, []byte(`"`)) {
			values[name] = unquote(raw)
		} else if raw != nil && string(raw) != "null" {
			return p.errorf("%s must be text, not %.40s", name, raw)
		}
	}

	id := string(bytes.TrimSpace(values[idField]))
	switch {
	case id == "" && key == "":
		return p.errorf("%s is missing", idField)
	case id == "":
		id = key
	case key != "" && key != id:
		return p.errorf("%s is %.100q, under the key %.100q", idField, id, key)
	}
	// A misspelt field must not be judged as an agent that changed nothing.
	if fields[patchField] == nil {
		return p.errorf("%s is missing; for no change, give \"\" or null", patchField)
	}
	p.found = append(p.found, Prediction{
		Line: p.line, ID: id, Model: fmt.Sprintf("%.200s", values[modelField]), Patch: values[patchField],
	})
	return nil
}

// unquote decodes a valid JSON string, and keeps the bytes of a patch that is
// not UTF-8, which encoding/json would replace. They come raw, or from Python
// as \udc80 to \udcff.
func unquote(raw []byte) []byte {
	raw = raw[1 : len(raw)-1]
	out := make([]byte, 0, len(raw))
	hex := func(at int) rune {
		if at+6 > len(raw) || raw[at] != '\\' || raw[at+1] != 'u' {
			return -1
		}
		n, _ := strconv.ParseUint(string(raw[at+2:at+6]), 16, 16) // the string is valid
		return rune(n)
	}
	for i := 0; i < len(raw); i++ {
		switch r := hex(i); {
		case raw[i] != '\\':
			out = append(out, raw[i])
		case r < 0:
			i++
			out = append(out, "\"\\/\b\f\n\r\t"[bytes.IndexByte([]byte(`"\/bfnrt`), raw[i])])
		case r>>10 == 0xd800>>10 && hex(i+6)>>10 == 0xdc00>>10:
			out, i = utf8.AppendRune(out, 0x10000+(r&0x3ff)<<10+hex(i+6)&0x3ff), i+11
		case r >= 0xdc80 && r <= 0xdcff:
			out, i = append(out, byte(r)), i+5
		default:
			out, i = utf8.AppendRune(out, r), i+5
		}
	}
	return out
}
