package viewer

import (
	"context"
	"io"

	"assay/jobs/domain"
	"assay/jobs/scheduler"
)

type nopCloser struct{ io.ReadSeeker }

func (nopCloser) Close() error { return nil }

// liveFile reads an artifact from the worker that is writing it, or from the
// object store once it is there.
type liveFile struct {
	ctx    context.Context
	viewer *Viewer
	trial  *domain.Trial
	name   string
	last   answer
}

func (f *liveFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		if at := offset + int64(n) - f.last.Offset; at >= 0 && at < int64(len(f.last.Data)) {
			n += copy(p[n:], f.last.Data[at:])
		} else {
			err = f.fetch(offset + int64(n))
		}
	}
	return n, err
}

func (f *liveFile) fetch(offset int64) (err error) {
	const step = 1 << 20
	f.last, err = f.viewer.ask(f.ctx, f.trial, question{File: f.name, Offset: offset, Length: step})
	if err != nil || len(f.last.Data) > 0 {
		return err
	}
	now, err := f.viewer.afterPhase(f.ctx, f.trial)
	if err != nil {
		return err
	}
	_, body, err := f.viewer.stored(f.ctx, now.Record, f.name)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err = body.Seek(offset, io.SeekStart); err == nil {
		f.last.Offset = offset
		f.last.Data, err = io.ReadAll(io.LimitReader(body, step))
	}
	if err == nil && len(f.last.Data) == 0 {
		err = io.ErrUnexpectedEOF
	}
	return err
}

// afterPhase returns a trial once its worker has stored what its phase left.
func (v *Viewer) afterPhase(ctx context.Context, t *domain.Trial) (*domain.Trial, error) {
	return scheduler.Await(ctx, v.Scheduler, func() (*domain.Trial, bool, error) {
		now, err := v.Store.Trial(ctx, t.ID)
		return now, err == nil && (now.Epoch != t.Epoch || !now.Claimed), err
	})
}
