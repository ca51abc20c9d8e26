package workspace

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// Rewriter changes the names and the content of files on their way into a patch.
type Rewriter interface {
	Replace(text string) string
	// Writer passes on to dst what it is given, and the last of it when it is closed.
	Writer(dst io.Writer) io.WriteCloser
}

// rewrite copies the changed files through r, and has the patch made of the
// copies. Editing a finished patch would miss binary hunks and break its hashes.
// The caller closes the copies' folder.
func (c *comparison) rewrite(r Rewriter, scratch string, maxBytes int64) (io.Closer, error) {
	dir := filepath.Join(scratch, "rewritten")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	copies, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	var kept []file
	for _, f := range c.changed {
		copied, err := c.rewriteFile(r, copies, f)
		switch {
		case errors.Is(err, os.ErrExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG):
			c.markTooLarge("without the secret in it, the name %.100q is too long or is taken", copied.path)
		case err != nil:
			return nil, errors.Join(err, copies.Close())
		default:
			kept = append(kept, copied)
		}
	}
	c.folder, c.changed = folder{root: copies}, kept
	c.dropLargest(maxBytes)
	return copies, nil
}

func (c *comparison) rewriteFile(r Rewriter, copies *os.Root, src file) (file, error) {
	dst := file{path: r.Replace(src.path), mode: src.mode, link: r.Replace(src.link)}
	if (dst.path != src.path && len(dst.path) > MaxPathBytes) || len(dst.link) > maxLinkBytes {
		return dst, syscall.ENAMETOOLONG
	}
	if err := copies.MkdirAll(path.Dir(dst.path), 0o700); err != nil {
		return dst, err
	}
	// A link's copy is a plain file too, which only takes up its name.
	out, err := copies.OpenFile(dst.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return dst, err
	}
	defer out.Close()
	w := r.Writer(out)
	if err := errors.Join(c.copy(w, src), w.Close()); err != nil {
		return dst, err
	}
	dst.size, err = out.Seek(0, io.SeekCurrent)
	return dst, err
}
