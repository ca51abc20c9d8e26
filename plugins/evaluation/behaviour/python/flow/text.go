package flow

import (
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lazy"
)

// field is a value formatted at this moment.
func (p *proof) field(s *state, conversion string, v, format *value) *value {
	if format == p.of(opString, "") {
		if conversion == "!s" {
			conversion = ""
		}
		if conversion == "" && (v.op == opString || v.op == opText) {
			return v
		}
	}
	return p.of(opField, conversion, v, format, s.epoch)
}

// joined is a string made of literal ones, fields and others of its kind.
func (p *proof) joined(parts []*value) *value {
	var flat []*value
	for _, part := range parts {
		pieces := []*value{part}
		if part.op == opText {
			pieces = part.args
		}
		p.spend(len(pieces))
		for _, piece := range pieces {
			if last := len(flat) - 1; last >= 0 && piece.op == opString && flat[last].op == opString {
				p.spend((len(flat[last].text) + len(piece.text)) / 64)
				flat[last] = p.of(opString, flat[last].text+piece.text)
			} else if piece != p.of(opString, "") {
				flat = append(flat, piece)
			}
		}
	}
	if len(flat) == 0 {
		return p.of(opString, "")
	} else if len(flat) == 1 && flat[0].op == opString {
		return flat[0]
	}
	return p.of(opText, "", flat...)
}

var (
	percentField = lazy.Regexp(`%[%sra]?`)
	braceField   = lazy.Regexp(`\{\{|\}\}|\{(\w*)(![sra])?(?::([^{}]*))?\}|[{}]`)
)

// fill replaces the matches in a template with what part returns for their groups. It returns nil if that does.
func (p *proof) fill(template string, matches [][]int, part func(groups []string) *value) *value {
	var parts []*value
	end := 0
	for _, match := range matches {
		groups := make([]string, len(match)/2)
		for i := range groups {
			groups[i] = template[max(match[2*i], 0):max(match[2*i+1], 0)]
		}
		v := part(groups)
		if v == nil {
			return nil
		}
		parts, end = append(parts, p.of(opString, template[end:match[0]]), v), match[1]
	}
	return p.joined(append(parts, p.of(opString, template[end:])))
}

// percent is the f-string that equals template % items, or nil.
func (p *proof) percent(s *state, template, items *value) *value {
	if template.op != opString || items.op != opTuple && items.op != opText && items.op != opString {
		return nil
	}
	left := items.args
	if items.op != opTuple {
		left = []*value{items}
	}
	text := p.fill(template.text, percentField().FindAllStringIndex(template.text, -1), func(groups []string) *value {
		if groups[0] == "%%" {
			return p.of(opString, "%")
		} else if groups[0] == "%" || len(left) == 0 {
			return nil
		}
		item := left[0]
		left = left[1:]
		return p.field(s, "!"+groups[0][1:], item, p.of(opString, ""))
	})
	if len(left) > 0 {
		return nil
	}
	return text
}

// format is the f-string that equals a call of a string's format, or nil. names are as from [spelt].
func (p *proof) format(s *state, template, names string, args []*value) *value {
	if strings.ContainsAny(names, "*=") {
		return nil
	}
	keys := strings.Split(names, ",")[1:]
	counted, numbered := 0, false
	return p.fill(template, braceField().FindAllStringSubmatchIndex(template, -1), func(groups []string) *value {
		if whole := groups[0]; whole == "{{" || whole == "}}" {
			return p.of(opString, whole[:1])
		} else if len(whole) == 1 {
			return nil
		}
		at, err := strconv.Atoi(groups[1])
		numbered = numbered || err == nil
		key := ""
		if groups[1] == "" {
			at, counted = counted, counted+1
		} else if err != nil {
			at, key = slices.Index(keys, groups[1]), groups[1]
		}
		if at < 0 || at >= len(keys) || keys[at] != key || numbered && counted > 0 {
			return nil
		}
		return p.field(s, groups[2], args[at], p.of(opString, groups[3]))
	})
}
