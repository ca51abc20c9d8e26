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

// forPatch returns a redactor that leaves alone any value that the repository under dir already contains. Such a value
// is no secret, and replacing it would break code that the agent only moved.
func (r *Redactor) forPatch(dir string) *Redactor {
	held := map[string]func() bool{}
	for _, form := range r.forms {
		held[string(form)] = sync.OnceValue(func() bool { return treeContains(dir, form) })
	}
	exempting := *r
	exempting.exempt = func(form string) bool { return held[form]() }
	return &exempting
}

// treeContains searches names, link targets and contents. It skips what cannot be read.
func treeContains(dir string, text []byte) bool {
	found := errors.New("found")
	buffer := make([]byte, 1<<20+len(text))
	return errors.Is(filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // see above
		}
		link, _ := os.Readlink(path) // empty for anything else
		if strings.Contains(strings.TrimPrefix(path, dir)+"\x00"+link, string(text)) ||
			(d.Type().IsRegular() && fileContains(path, text, buffer)) {
			return found
		}
		return nil
	}), found)
}

func fileContains(path string, text, buffer []byte) bool {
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
