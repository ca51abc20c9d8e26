package lang

import (
	"bytes"
	"iter"

	"assay/plugins/lang/parsecache"
)

// File is one file of a [Tree].
type File struct {
	Tree *Tree
	Path string
	// Language is nil for a file in none that Assay reads. It then has text, and no code.
	Language Language
	*reading

	symbols    []*Symbol
	references []Reference
}

// reading is what depends on a file's bytes alone.
type reading struct {
	// Text is decoded, and must not be changed.
	Text []byte
	// Err says why the file cannot be parsed. If it is over [MaxBytes] or cannot be
	// decoded, Text may still be there, and is good for finding names.
	Err error

	outline *Outline
	memo    memo
}

func decode(l Language, data []byte) *reading {
	r := &reading{memo: memo{}}
	if l != nil {
		r.Text, r.Err = l.Decode(data)
	}
	if l == nil || r.Err != nil {
		r.Text, _ = UnixText(data)
	}
	if len(data) > MaxBytes {
		r.Err = errTooLarge
	}
	return r
}

// With returns a file like f with other decoded text, such as a repair of it. The tree keeps f.
func (f *File) With(text []byte) *File {
	return &File{Tree: f.Tree, Path: f.Path, Language: f.Language, reading: &reading{Text: text, memo: memo{}}}
}

// Outline is empty for a nil file, and for one in no language.
func (f *File) Outline() Outline {
	if f == nil || f.Language == nil {
		return Outline{}
	}
	if f.outline == nil {
		f.outline = new(f.readOutline())
		f.outline.Broken = f.outline.Broken || f.Err != nil
	}
	return *f.outline
}

func (f *File) readOutline() Outline {
	l, parses := f.Language.(FileOutliner)
	if !parses {
		return f.Language.Outline(f.Text) // A scan costs less than keeping its result.
	}
	// The outline is there even if it could not be kept.
	outline, _ := parsecache.Once(f.Tree.ctx, f.Language.Name()+" outline", f.Text, func() (Outline, error) {
		return l.OutlineFile(f), nil
	})
	return outline
}

// Tokens splits the text each time, since a project's tokens would take too much memory.
func (f *File) Tokens() iter.Seq[Token] {
	if f == nil || f.Language == nil {
		return func(func(Token) bool) {}
	}
	return f.Language.Tokens(string(f.Text))
}

// Mentions reports whether the text has a word, even in a comment. It is much faster than [File.References].
func (f *File) Mentions(word string) bool {
	inWord := func(at int) bool {
		return at >= 0 && at < len(f.Text) && isWordByte(f.Text[at])
	}
	for from := 0; from < len(f.Text); from++ {
		at := bytes.Index(f.Text[from:], []byte(word))
		if at < 0 {
			break
		}
		from += at
		if !inWord(from-1) && !inWord(from+len(word)) {
			return true
		}
	}
	return false
}
