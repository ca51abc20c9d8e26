package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"assay/artifacts/result"
	"assay/jobs/store/db"
)

// PartBytes is the most that one row holds of a file.
const PartBytes = 1 << 20

// ParkedFile is an artifact that the database holds until the object store takes it.
type ParkedFile struct {
	TrialID, Prefix, Name string
	// Size is set by [Store.Parked].
	Size int64
}

// Park keeps a file, whole or not at all.
func (s *Store) Park(ctx context.Context, f ParkedFile, content io.Reader) (a result.Artifact, _ error) {
	err := s.transact(ctx, func(t *transaction) error {
		// If an earlier copy's rows were kept, its upload could delete them and leave this copy with gaps.
		err := t.q.DeleteParkedFile(ctx, db.DeleteParkedFileParams{TrialID: f.TrialID, Prefix: f.Prefix, Name: f.Name})
		if err == nil {
			a, err = t.insertFile(ctx, f, content, false)
		}
		return err
	})
	return a, err
}

func (t *transaction) insertFile(
	ctx context.Context, f ParkedFile, content io.Reader, checkpoint bool,
) (a result.Artifact, err error) {
	hash, buffer := sha256.New(), make([]byte, PartBytes)
	// The last part is short, or empty.
	for part, n := 0, PartBytes; n == PartBytes; part++ {
		n, err = io.ReadFull(content, buffer)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return a, err
		}
		hash.Write(buffer[:n])
		a.Size += int64(n)
		err = t.q.InsertPart(ctx, db.InsertPartParams{
			TrialID: f.TrialID, Prefix: f.Prefix, Name: f.Name, Part: part, Data: buffer[:n], Checkpoint: checkpoint,
		})
		if err != nil {
			return a, err
		}
	}
	a.Name, a.SHA256 = f.Name, hex.EncodeToString(hash.Sum(nil))
	return a, nil
}

// Parked lists the parked files whose keys start with prefix.
func (s *Store) Parked(ctx context.Context, prefix string) ([]*ParkedFile, error) {
	convert := func(row db.ParkedFilesRow) (*ParkedFile, error) { return new(ParkedFile(row)), nil }
	return each(convert)(s.q.ParkedFiles(ctx, prefix))
}

// ReadParked reads a file a part at a time, and holds no connection in between.
// If the file is dropped meanwhile, a read fails.
func (s *Store) ReadParked(ctx context.Context, f ParkedFile) io.Reader {
	next := db.NextPartParams{TrialID: f.TrialID, Prefix: f.Prefix, Name: f.Name, After: -1}
	return io.LimitReader(&parkedReader{ctx: ctx, q: s.q, next: next}, f.Size)
}

type parkedReader struct {
	ctx    context.Context
	q      *db.Queries
	next   db.NextPartParams
	unread []byte
}

func (r *parkedReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		row, err := r.q.NextPart(r.ctx, r.next)
		if err != nil {
			return 0, err
		}
		r.next.After, r.unread = row.Part, row.Data
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// DropParked removes a file that the object store has taken, and its run's measured size, which is now too small.
func (s *Store) DropParked(ctx context.Context, f ParkedFile) error {
	return s.q.DeleteUploadedFile(ctx, db.DeleteUploadedFileParams{TrialID: f.TrialID, Prefix: f.Prefix, Name: f.Name})
}

// DiscardParked removes the files whose keys start with prefix.
func (s *Store) DiscardParked(ctx context.Context, prefix string) error {
	return s.q.DeleteParkedUnder(ctx, prefix)
}
