package workspace

import (
	"bytes"
	"context"
)

// Combine returns one patch that does what first and then second do. scratch is a folder to work in.
func (s *Snapshot) Combine(ctx context.Context, first, second []byte, scratch string, maxBytes int64) ([]byte, error) {
	// Git applies a later section for a file to what the earlier one left.
	return s.effectiveDiff(ctx, bytes.Join([][]byte{first, second}, []byte("\n")), scratch, maxBytes)
}
