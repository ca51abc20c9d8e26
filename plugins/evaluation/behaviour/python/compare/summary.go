package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// maxShown is how many characters of a value a summary has.
const maxShown = 90

// summary is one line.
func (d *difference) summary() string {
	text := d.expression()
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		if code, steered := d.points[path]; steered {
			verb := "is"
			if strings.HasSuffix(path, raises) {
				verb = "raises"
			}
			text += fmt.Sprintf(" if %s %s %s", shorten(code, maxShown), verb, d.edits[path])
		} else if isField(path) {
			text += fmt.Sprintf(" with %s = %s", path, d.edits[path])
		}
	}
	text = shorten(text, 2*maxShown)
	was, is := shorten(cmp.Or(d.was, "nothing"), maxShown), shorten(cmp.Or(d.is, "nothing"), maxShown)
	switch {
	case slices.Contains([]string{"outcome", "result", "message"}, d.path):
		before, now := outcome(d.old), outcome(d.now)
		past := strings.NewReplacer("returns", "returned", "raises", "raised", "yields", "yielded")
		verb, rest, _ := strings.Cut(before, " ")
		text += fmt.Sprintf(" %s %s and now %s", past.Replace(verb), shorten(rest, maxShown), shorten(now, maxShown))
	case d.entry.Variable && d.path == "result.value":
		text += fmt.Sprintf(" was %s and is now %s", was, is)
	case strings.HasPrefix(d.path, "._operand"):
		text += fmt.Sprintf(": that code read %s, and now reads %s", was, is)
	case d.was == "yes":
		text += " no longer " + shorten(d.path, maxShown)
	case d.is == "yes":
		text += " now " + shorten(d.path, maxShown)
	default:
		text += fmt.Sprintf(": %s %s, and now %s", shorten(strings.TrimPrefix(d.path, "._"), maxShown), was, is)
	}
	if d.Test != "" && !d.isStandalone() {
		text += ", in " + shorten(d.Test, 2*maxShown)
	}
	return text
}

// expression is the call, in the older version's names.
func (d *difference) expression() string {
	name := d.entry.Places[0].Name
	if d.entry.Variable {
		return name
	}
	if receiver, made := strings.CutPrefix(d.edits["self"], "Self"); made {
		name = strings.TrimSuffix(name, "."+lastPart(name)) + receiver + "." + lastPart(name)
	}
	return name + "(" + d.old.Arguments + ")"
}

// isStandalone reports whether the expression needs no live object.
func (d *difference) isStandalone() bool {
	return d.old.Plain && !slices.ContainsFunc(slices.Collect(maps.Keys(d.edits)), isField) &&
		(d.Test == "" || !strings.Contains(d.entry.Places[0].Name, "."))
}

// outcome says how a call ended.
func outcome(a *answer) string {
	if a.Seen == nil {
		return a.Ended
	}
	return strings.TrimSpace(a.Seen["outcome"] + " " + cmp.Or(a.Seen["result"], a.Seen["message"]))
}

// shorten also keeps a text on one line.
func shorten(text string, most int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text))
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return string(runes)
}
