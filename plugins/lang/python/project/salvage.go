package project

import (
	"bytes"
	"errors"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// Each broken line costs one more parse of the file.
const (
	maxBrokenLines  = 8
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
	lines := bytes.Split(f.Text, []byte("\n"))
	for range maxBrokenLines {
		if broken.Line < 1 || broken.Line > len(lines) {
			break
		}
		line := lines[broken.Line-1]
		indent := len(line) - len(bytes.TrimLeft(line, " \t"))
		lines[broken.Line-1] = slices.Concat(line[:indent], []byte("pass"))
		module, again := t.load(name, f.With(bytes.Join(lines, []byte("\n"))))
		if last := broken.Line; !errors.As(again, &broken) || broken.Line == last {
			return module, err
		}
	}
	return nil, err
}
