package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Limits of one [Node].
const (
	MaxShownBytes   = 1 << 20
	MaxShownEntries = 5000
)

// Entry is one name in a folder.
type Entry struct {
	Name string `json:"name"`
	Type string `json:"type" doc:"folder, file, link or other."`
	Size int64  `json:"size"`
}

// Node is a folder with its entries, a file with its text, or a link with its target.
type Node struct {
	Entry
	Entries   []Entry `json:"entries" nullable:"false" doc:"Folders first, then by name."`
	Content   string  `json:"content" doc:"A file's text, or a link's target."`
	Binary    bool    `json:"binary" doc:"The file is not text, and its content is left out."`
	Truncated bool    `json:"truncated"`
}

func entryOf(info fs.FileInfo) Entry {
	switch e := (Entry{Name: info.Name(), Size: info.Size()}); {
	case info.IsDir():
		return Entry{Name: e.Name, Type: "folder"}
	case info.Mode().IsRegular():
		return Entry{e.Name, "file", e.Size}
	case info.Mode()&fs.ModeSymlink != 0:
		return Entry{e.Name, "link", e.Size}
	}
	return Entry{Name: info.Name(), Type: "other"}
}

// Browse reads one path of a tree that an agent may be writing. It changes
// nothing, not even an access time, and follows no link out of the tree.
func Browse(dir, path string) (Node, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Node{}, err
	}
	defer root.Close()
	info, err := root.Lstat(path)
	if err != nil {
		return Node{}, fs.ErrNotExist
	}
	node := Node{Entry: entryOf(info), Entries: []Entry{}}
	if node.Type == "link" {
		node.Content, err = root.Readlink(path)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return node, err
	}
	f, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOATIME, 0)
	if err != nil {
		return node, err
	}
	defer f.Close()
	if now, err := f.Stat(); err != nil || now.Mode().Type() != info.Mode().Type() {
		return node, fs.ErrNotExist // replaced meanwhile, by something that might block
	}
	if info.IsDir() {
		return node, node.list(f, path == ".")
	}
	data, err := io.ReadAll(io.LimitReader(f, MaxShownBytes))
	node.Binary = bytes.IndexByte(data, 0) >= 0
	if !node.Binary {
		node.Content, node.Truncated = string(data), node.Size > MaxShownBytes
	}
	return node, err
}

func (n *Node) list(dir *os.File, top bool) error {
	infos, err := dir.Readdir(MaxShownEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	n.Truncated = len(infos) > MaxShownEntries
	for _, info := range infos[:min(len(infos), MaxShownEntries)] {
		if !top || info.Name() != ".git" {
			n.Entries = append(n.Entries, entryOf(info))
		}
	}
	rank := func(e Entry) int {
		if e.Type == "folder" {
			return 0
		}
		return 1
	}
	slices.SortFunc(n.Entries, func(a, b Entry) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name)) })
	return nil
}
