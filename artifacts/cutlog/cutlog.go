// Package cutlog bounds a log. Past its limit a log keeps its start and its
// end, where a failure usually shows, with a mark between them.
package cutlog

import (
	"fmt"
	"io"
	"sync"
)

const maxTail = 1 << 20

// Writer passes on at most limit bytes, plus the mark. It is safe for
// concurrent use.
type Writer struct {
	mu    sync.Mutex
	dst   io.Writer
	limit int64
	total int64
	// head is how much goes straight through. The rest waits in ring.
	head int64
	ring []byte
	err  error
}

// New returns a Writer that must be closed to write the log's end.
func New(dst io.Writer, limit int64) *Writer {
	return &Writer{dst: dst, limit: limit, head: limit - min(maxTail, limit/4)}
}

// Write never fails, so that a full disk cannot block the program that is
// being logged. Close reports the failure.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := len(p)
	if direct := min(int64(n), w.head-w.total); direct > 0 {
		w.emit(p[:direct])
		w.total += direct
		p = p[direct:]
	}
	size := w.limit - w.head
	if len(p) > 0 && w.ring == nil {
		w.ring = make([]byte, size)
	}
	for len(p) > 0 && size > 0 {
		copied := copy(w.ring[(w.total-w.head)%size:], p)
		w.total += int64(copied)
		p = p[copied:]
	}
	w.total += int64(len(p))
	return n, nil
}

func (w *Writer) emit(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.dst.Write(p)
	}
}

// Cut is the number of bytes left out so far.
func (w *Writer) Cut() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return max(0, w.total-w.limit)
}

// Close writes what was held back. It does not close the destination.
func (w *Writer) Close() error {
	cut := w.Cut()
	w.mu.Lock()
	defer w.mu.Unlock()
	if cut == 0 {
		w.emit(w.ring[:max(0, w.total-w.head)])
		return w.err
	}
	w.emit(fmt.Appendf(nil, "\r\n[assay: %d bytes cut here; the limit for this log is %d bytes]\r\n", cut, w.limit))
	if len(w.ring) > 0 {
		oldest := (w.total - w.head) % int64(len(w.ring))
		w.emit(w.ring[oldest:])
		w.emit(w.ring[:oldest])
	}
	return w.err
}
