package project

import (
	"bytes"
	"errors"
	"slices"

	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

// Each mend costs one more parse of the file.
const (
	maxMends        = 8
	maxSalvageBytes = 128 << 10
)

// salvage is like [Tree.Module]. For a small file with a few broken lines, it
// returns the module without those lines together with the error. Imports do
// not lead to such a module.
func (t *Tree) salvage(name string) (*Def, error) {
	module, err := t.Module(name)
	var broken *pyast.SyntaxError
	if !errors.As(err, &broken) {
		return module, err
	}
	f := t.source.File(name)
	if len(f.Text) > maxSalvageBytes {
		return nil, err
	}
	lines := bytes.Split(withoutPython2(f.Text), []byte("\n"))
	var last int
	for range maxMends + 1 {
		module, again := t.load(name, f.With(bytes.Join(lines, []byte("\n"))))
		if !errors.As(again, &broken) {
			return module, err
		}
		if broken.Line < 1 || broken.Line > len(lines) {
			break
		}
		// A stand-in that is refused too was inside a longer statement.
		if line := &lines[broken.Line-1]; broken.Line != last {
			*line = standIn(*line)
		} else if *line != nil {
			*line = nil
		} else {
			break
		}
		last = broken.Line
	}
	return nil, err
}

var (
	oldExcept    = lazy.Regexp(`(?m)^([ \t]*except +(?:[\w.]+|\([\w., ]+\))), *(\w+ *:)`)
	oldStatement = lazy.Regexp(`(?m)^([ \t]*(?:print|exec)) +([\w"'\[])`)
	oldRaise     = lazy.Regexp(`(?m)^([ \t]*)raise +([\w.]+,)`)
	blockHead    = lazy.Regexp(`^(?:if|for|while|with|(elif|except))\b.*:\s*$`)
)

// withoutPython2 respells the common statements of Python 2 so that they parse, with the same names in them.
func withoutPython2(text []byte) []byte {
	text = oldExcept().ReplaceAll(text, []byte("$1 as $2"))
	return oldRaise().ReplaceAll(oldStatement().ReplaceAll(text, []byte("$1, $2")), []byte("$1$2"))
}

// standIn replaces a broken line. The head of a block stays one, so that the block still parses.
func standIn(line []byte) []byte {
	code := bytes.TrimLeft(line, " \t")
	indent := line[:len(line)-len(code)]
	switch head := blockHead().FindSubmatch(code); {
	case head == nil:
		return slices.Concat(indent, []byte("pass"))
	case head[1] == nil:
		return slices.Concat(indent, []byte("if _:"))
	default:
		return slices.Concat(indent, head[1], []byte(" _:"))
	}
}
