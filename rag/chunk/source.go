// Package chunk reads a repository's source files, and cuts them into the
// units that retrieval ranks.
package chunk

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

// Limits of what is read.
const (
	// MaxRepositoryBytes is the most source that one repository may have.
	MaxRepositoryBytes = 256 << 20
	// maxMeanLine is longer than people write lines, on average.
	maxMeanLine = 400
)

// Skip is why a source file is left out.
type Skip string

// The values of [Skip].
const (
	Huge      Skip = "huge"
	Binary    Skip = "binary"
	Generated Skip = "generated"
	Encoding  Skip = "encoding"
	Link      Skip = "link"
)

// File is a source file.
type File struct {
	Path string
	// Skipped is set for a file that is left out, which has only its path.
	Skipped Skip
	// Text is UTF-8 with "\n" line ends. Lines keep their numbers.
	Text  []byte
	Lines int
	lang.Outline
}

// Options configure [Read].
type Options struct {
	// Everything takes in generated files too, and links to files in the repository.
	Everything bool
}

// Read calls visit for each source file under dir, in a fixed order.
// The files are parsed on every processor.
func Read(ctx context.Context, dir string, opts Options, visit func(*File) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	group, ctx := errgroup.WithContext(ctx)
	// The queue keeps the order, and is long so that one large file stalls no processor.
	queue, busy := make(chan chan *File, 256), make(chan struct{}, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(queue)
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || languages.Of(name) == nil {
				return err
			}
			done := make(chan *File, 1)
			select {
			case queue <- done:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
			busy <- struct{}{}
			group.Go(func() error {
				defer func() { close(done); <-busy }()
				f, err := read(root, name, entry, opts)
				done <- f
				return err
			})
			return context.Cause(ctx)
		})
	})
	group.Go(func() error {
		total := 0
		for done := range queue {
			f := <-done
			if f == nil {
				return nil // its reader has the error
			}
			total += len(f.Text)
			if total > MaxRepositoryBytes {
				return fmt.Errorf("the repository has over %d MiB of source, which is the limit",
					MaxRepositoryBytes>>20)
			}
			if err := visit(f); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func read(root *os.Root, name string, entry fs.DirEntry, opts Options) (*File, error) {
	info, err := root.Stat(name)
	switch {
	case !entry.Type().IsRegular() && (!opts.Everything || err != nil || !info.Mode().IsRegular()):
		return &File{Path: name, Skipped: Link}, nil //nolint:nilerr // a link that leads nowhere
	case err != nil:
		return nil, err
	case info.Size() > lang.MaxBytes:
		return &File{Path: name, Skipped: Huge}, nil
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data, opts), nil
}

// Only a comment counts, and only near the top: a generator's own source quotes these words.
var generatedMark = regexp.MustCompile(
	`(?im)^\s*(#|//|/?\*+)[^\n]*(@generated\b|generated\b.*\bdo not (edit|modify)|do not (edit|modify)\b.*generated\b)`)

// Parse decodes and outlines a file, which must be in one of [languages.All].
func Parse(name string, data []byte, opts Options) *File {
	language := languages.Of(name)
	text, err := language.Decode(data)
	f := &File{Path: name, Lines: bytes.Count(text, []byte("\n"))}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		f.Lines++
	}
	head := text[:min(len(text), 1500)]
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		f.Skipped = Encoding
	case bytes.IndexByte(data, 0) >= 0:
		f.Skipped = Binary
	case err != nil || !utf8.Valid(text) || !utf8.ValidString(name):
		f.Skipped = Encoding
	case !opts.Everything && (len(text) > max(f.Lines, 10)*maxMeanLine ||
		(bytes.Contains(bytes.ToLower(head), []byte("generated")) && generatedMark.Match(head))):
		f.Skipped = Generated
	default:
		f.Text, f.Outline = text, language.Outline(text)
	}
	return f
}
