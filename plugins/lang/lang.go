// Package lang is how Assay reads source code. A [Language] reads one text, a
// [Tree] reads each of a repository's files at most once, and a [Change] says
// how two trees differ. Each language is a package below this one, and package
// languages lists them.
package lang

import (
	"io/fs"
	"iter"
)

// Language reads the source files of one language. It is safe for concurrent
// use, and passes the suite in package langtest. Paths have slashes, and start
// at the repository's root.
type Language interface {
	// Name is what people call it.
	Name() string
	// Extension ends the names of its files, and starts with a dot.
	Extension() string
	// Version counts from 1. It grows whenever the same files would give other
	// answers, so that what was stored under the old rules is not reused.
	Version() int

	// Decode turns a file into UTF-8 with "\n" line ends. Lines keep their numbers.
	Decode(data []byte) ([]byte, error)
	// Tokens splits any decoded text, without parsing it.
	Tokens(text string) iter.Seq[Token]
	// Outline reads any decoded text of up to [MaxBytes].
	Outline(text []byte) Outline

	// Module is a file's path as code would spell it, but with slashes.
	Module(file string) string
	// Resolver prepares to resolve imports among files, which are the repository's in
	// this language. Imports may also start at roots, which are folders.
	Resolver(repository fs.FS, files []string, roots ...string) Resolver
	// Role is what the language's own tools take one of its files for.
	Role(file string) Role
}

// Resolver returns the files that one of [Outline.Imports], or a [Binding]'s Target,
// means in the file from. There are none for an import from outside the repository.
type Resolver func(from, imported string) []string

// FileOutliner is a [Language] that must parse a text to outline it. It can take a file's
// outline from the syntax tree that others use too, and is asked once per verdict.
type FileOutliner interface {
	OutlineFile(f *File) Outline
}

// Profiler is a [Language] that describes code for matching better than its tokens do.
type Profiler interface {
	// Profile may return a profile of part of the file together with an error.
	Profile(f *File) (*Profile, error)
}
