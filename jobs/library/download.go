package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"assay/deploy/retry"
)

const (
	maxDownloadBytes        = 8 << 30
	maxTriesWithoutProgress = 3
	stallLimit              = time.Minute
)

// errFinal marks an answer that asking again would not change.
var errFinal = errors.New("the download was refused")

// download gets a file into scratch. Until it is whole it lies in dir, where a
// later call finds it and goes on.
func download(ctx context.Context, address, dir, scratch string, progress Progress) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	d := partial{
		req: req, path: filepath.Join(dir, fmt.Sprintf("%.8x.part", sha256.Sum256([]byte(address)))),
		progress: progress,
	}
	unlock, err := lock(ctx, d.path+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()

	if err := d.complete(ctx); err != nil {
		return "", tryAgain(fmt.Errorf("download from %s: %w", req.URL.Host, err))
	}
	whole := filepath.Join(scratch, "download", cmp.Or(strings.Trim(path.Base(req.URL.Path), "/."), "data"))
	if err := os.MkdirAll(filepath.Dir(whole), 0o755); err != nil {
		return "", err
	}
	if os.Rename(d.path, whole) != nil { // as across file systems
		err = copyFile(d.path, whole)
	}
	return whole, errors.Join(err, d.discard())
}

// partial is the start of a file, with its ETag or date, so that the rest comes from the same version.
type partial struct {
	req      *http.Request
	path     string
	progress Progress
}

func (p partial) versionPath() string { return p.path + ".version" }

func (p partial) size() int64 {
	if info, err := os.Stat(p.path); err == nil {
		return info.Size()
	}
	return 0
}

func (p partial) discard() error {
	return errors.Join(os.RemoveAll(p.path), os.RemoveAll(p.versionPath()))
}

// complete asks for the rest until it has come, for as long as the tries make progress.
func (p partial) complete(ctx context.Context) error {
	stuck, most := 0, p.size()
	transient := func(err error) bool {
		stuck++
		if p.size() > most {
			stuck, most = 0, p.size()
		}
		return stuck < maxTriesWithoutProgress && !errors.Is(err, errFinal)
	}
	err := retry.Policy{Limit: retry.Forever, Transient: transient}.Do(ctx, func() error { return p.extend(ctx) })
	if err != nil && most > 0 {
		return fmt.Errorf("%w; the next try goes on from %s", err, humanize.IBytes(uint64(p.size())))
	}
	return err
}

// extend asks for the rest once.
func (p partial) extend(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing came for %s", stallLimit)) })
	defer stall.Stop()

	req, have := p.req.Clone(ctx), p.size()
	// Offsets count the file's own bytes.
	req.Header.Set("Accept-Encoding", "identity")
	if have > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
		if version, _ := os.ReadFile(p.versionPath()); len(version) > 0 {
			req.Header.Set("If-Range", string(version))
		}
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	switch status := resp.StatusCode; {
	case status == http.StatusPartialContent &&
		strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", have)):
		p.progress("going on from " + humanize.IBytes(uint64(have)))
	case status == http.StatusOK:
		version := resp.Header.Get("ETag")
		if version == "" || strings.HasPrefix(version, "W/") { // If-Range takes no weak tag
			version = resp.Header.Get("Last-Modified")
		}
		if have, err = 0, errors.Join(p.discard(), os.WriteFile(p.versionPath(), []byte(version), 0o644)); err != nil {
			return err
		}
	case status == http.StatusPartialContent || status == http.StatusRequestedRangeNotSatisfiable:
		return errors.Join(errors.New("the server cannot go on where the download stopped"), p.discard())
	case status >= 500 || status == http.StatusTooManyRequests:
		return errors.New(resp.Status)
	default:
		return fmt.Errorf("%w: %s", errFinal, resp.Status)
	}
	tooLarge := fmt.Errorf("%w: it is over the limit of %d GiB", errFinal, maxDownloadBytes>>30)
	if have+resp.ContentLength > maxDownloadBytes {
		return tooLarge
	}

	out, err := os.OpenFile(p.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()
	for told := time.Now(); have <= maxDownloadBytes; {
		stall.Reset(stallLimit)
		n, err := io.CopyN(out, resp.Body, 64<<10)
		have += n
		if errors.Is(err, io.EOF) {
			return out.Close()
		} else if err != nil {
			return err
		}
		if time.Since(told) > 10*time.Second {
			told = time.Now()
			p.progress("downloaded " + humanize.IBytes(uint64(have)))
		}
	}
	return errors.Join(tooLarge, p.discard())
}
