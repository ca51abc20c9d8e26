package agentrun

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// forPatch returns a redactor that spares what the repository under dir holds
// already. That is no secret, and to replace it would break code that the agent
// only moved, or never touched.
func (r *Redactor) forPatch(dir string) *Redactor {
	held := map[string]func() bool{}
	for _, form := range r.forms {
		held[string(form)] = sync.OnceValue(func() bool { return treeHolds(dir, form) })
	}
	sparing := *r
	sparing.spare = func(form string) bool { return held[form]() }
	return &sparing
}

// treeHolds looks in names, links and files. What cannot be read holds nothing.
func treeHolds(dir string, text []byte) bool {
	found := errors.New("found")
	buffer := make([]byte, 1<<20+len(text))
	return errors.Is(filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // see above
		}
		link, _ := os.Readlink(path) // empty for anything else
		if strings.Contains(strings.TrimPrefix(path, dir)+"\x00"+link, string(text)) ||
			(d.Type().IsRegular() && fileHolds(path, text, buffer)) {
			return found
		}
		return nil
	}), found)
}

func fileHolds(path string, text, buffer []byte) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	// Each piece overlaps the one before by the length of the text.
	for at := int64(0); err == nil; at += int64(len(buffer) - len(text)) {
		var n int
		if n, err = f.ReadAt(buffer, at); (err == nil || errors.Is(err, io.EOF)) && bytes.Contains(buffer[:n], text) {
			return true
		}
	}
	return false
}
