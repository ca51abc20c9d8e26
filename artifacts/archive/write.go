package archive

import (
	"archive/zip"
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/flate"

	"assay/artifacts/result"
)

const compressionLevel = 3

// Source is what goes into an archive.
type Source struct {
	// Campaign is nil for the archive of one run.
	Campaign *Campaign
	Runs     []Run
	// Imported has the ids of runs and campaigns that came from an archive. They
	// are left as they are: what is private here has no bearing on them.
	Imported map[string]bool
	// Trials and Events pass on a run's rows, in order. Each may be called twice.
	Trials func(runID string, each func(Trial) error) error
	Events func(runID string, each func(json.RawMessage) error) error
	Open   func(prefix, name string) (io.ReadCloser, error)
}

// Options say what to keep out of an archive.
type Options struct {
	// WithoutSource leaves out the evidence, and all else that may hold source code.
	WithoutSource bool
	// Secrets and HostPaths are masked, with the paths and credentials that the rows name.
	Secrets, HostPaths []string
	// Scratch is a folder for the rows.
	Scratch string
}

type writer struct {
	Source
	Options
	zip    *zip.Writer
	files  map[string]result.Artifact
	bytes  int64
	tables *tables
}

// Write writes an archive, and returns its digest. It holds one row in memory
// at a time, and none of the evidence.
func Write(out io.Writer, source Source, opts Options) (digest string, err error) {
	w := &writer{
		Source: source, Options: opts, zip: zip.NewWriter(out), files: map[string]result.Artifact{},
		tables: newTables(),
	}
	// The standard library's compressor is several times slower, and would set the pace.
	compressor, err := flate.NewWriter(nil, compressionLevel)
	if err != nil {
		return "", err
	}
	w.zip.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		compressor.Reset(out)
		return compressor, nil
	})
	m := manifest{Format: formatName, FormatVersion: FormatVersion}
	var runs []Run
	for _, run := range source.Runs {
		if err := w.addRun(&run); err != nil {
			return "", fmt.Errorf("run %s: %w", run.ID, err)
		}
		m.Runs, runs = append(m.Runs, run.ID), append(runs, run)
	}
	if source.Campaign != nil {
		m.Campaign = &source.Campaign.ID
		if err := w.addCampaign(*source.Campaign); err != nil {
			return "", err
		}
	}
	writeTrials := func(out io.Writer) error { return w.tables.writeTrials(out, m.Campaign, runs, w.spooled) }
	if err := w.add(trialsTable, writeTrials); err != nil {
		return "", err
	}
	if err := w.add(summaryTable, func(out io.Writer) error { return w.tables.writeSummary(out, runs) }); err != nil {
		return "", err
	}
	m.Files = slices.SortedFunc(maps.Values(w.files), func(a, b result.Artifact) int {
		return cmp.Compare(a.Name, b.Name)
	})
	if err := w.addJSON(manifestFile, m, maxManifestBytes); err != nil {
		return "", err
	}
	return "sha256:" + w.files[manifestFile].SHA256, w.zip.Close()
}

// countingWriter hashes and counts what is written to it.
type countingWriter struct {
	io.Writer
	size int64
}

func (m *countingWriter) Write(p []byte) (int, error) {
	m.size += int64(len(p))
	return m.Writer.Write(p)
}

// sizeAndHash returns the size and hash of what write writes to out.
func sizeAndHash(name string, out io.Writer, write func(io.Writer) error) (result.Artifact, error) {
	hash := sha256.New()
	m := &countingWriter{Writer: io.MultiWriter(out, hash)}
	err := write(m)
	return result.Artifact{Name: name, Size: m.size, SHA256: fmt.Sprintf("%x", hash.Sum(nil))}, err
}

func (w *writer) add(name string, write func(io.Writer) error) error {
	if err := checkPath(name); err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 12, 0, 0, 0, time.UTC)}
	header.SetMode(0o644)
	out, err := w.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	if w.files[name], err = sizeAndHash(name, out, write); err != nil {
		return err
	}
	w.bytes += w.files[name].Size
	if w.bytes > MaxBytes || len(w.files) > MaxFiles {
		return fmt.Errorf("the archive would be over the limit of %d GiB or %d files; export one run at a time, or "+
			"without source", MaxBytes>>30, MaxFiles)
	}
	return nil
}

func (w *writer) addJSON(name string, value any, limit int) error {
	return w.add(name, func(out io.Writer) error { return writeJSON(out, value, "  ", limit) })
}

func writeJSON(out io.Writer, value any, indent string, limit int) error {
	data, err := encode(value, indent)
	if err == nil && len(data) > limit {
		err = fmt.Errorf("a row is over the limit of %d MiB", limit>>20)
	}
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

func (w *writer) addCampaign(c Campaign) error {
	c.CreatedAt = c.CreatedAt.UTC()
	row, err := toObject(c)
	if err != nil {
		return err
	}
	if !w.Imported[c.ID] {
		p := newPrivate(w.Secrets, w.HostPaths)
		p.collect(row, true)
		all, _ := p.masks()
		all.row(row)
	}
	if w.WithoutSource {
		withhold(row)
	}
	return w.addJSON(campaignFile, row, MaxRowBytes)
}

// masksFor reads a run's rows once, since a path that one of them names may be in any file.
func (w *writer) masksFor(id string, run object) (all, patches mask, err error) {
	if w.Imported[id] {
		return nil, nil, nil
	}
	p := newPrivate(w.Secrets, w.HostPaths)
	p.collect(run, true)
	err = errors.Join(w.Trials(id, func(t Trial) error {
		row, err := toObject(t)
		record, _ := row["record"].(object)
		p.collect(row["task"], false)
		p.collect(record["earlierTries"], true)
		if record["status"] != string(result.Judged) {
			p.collect(record, true)
		}
		return err
	}), w.Events(id, func(event json.RawMessage) error {
		row, err := toObject(event)
		p.collect(row, row["type"] == "progress" || row["type"] == "run" || row["status"] == string(result.Error))
		return err
	}))
	all, patches = p.masks()
	return all, patches, err
}

// addRun writes a run's rows and evidence, and updates run to what the archive has.
func (w *writer) addRun(run *Run) error {
	if w.WithoutSource {
		run.Evidence = Withheld
	}
	run.CreatedAt, run.StartedAt, run.FinishedAt = run.CreatedAt.UTC(), utc(run.StartedAt), utc(run.FinishedAt)
	row, err := toObject(run)
	if err != nil {
		return err
	}
	all, patches, err := w.masksFor(run.ID, row)
	if err != nil {
		return err
	}
	clean := func(row object) object {
		all.row(row)
		if w.WithoutSource {
			withhold(row)
		}
		return row
	}
	if err := w.addJSON(runFile(run.ID), clean(row), MaxRowBytes); err != nil {
		return err
	}
	if run.Settings, err = encode(row["settings"], ""); err != nil {
		return err
	}

	// A record has the hashes of its files as they are here, so the files come first.
	spool, err := os.Create(filepath.Join(w.Scratch, run.ID))
	if err != nil {
		return err
	}
	defer spool.Close()
	err = w.Trials(run.ID, func(t Trial) error {
		row, err := toObject(t)
		if err != nil {
			return err
		}
		record, _ := row["record"].(object)
		if run.Evidence == Whole {
			if err := w.addEvidence(t, record, all, patches); err != nil {
				return err
			}
		}
		w.tables.add(run.ID, record)
		return writeJSON(spool, clean(row), "", MaxRowBytes)
	})
	if err != nil {
		return err
	}
	err = w.add(trialsFile(run.ID), func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(spool, 0, MaxBytes+1))
		return err
	})
	if err != nil {
		return err
	}
	return w.add(eventsFile(run.ID), func(out io.Writer) error {
		if w.WithoutSource {
			return nil
		}
		return w.Events(run.ID, func(event json.RawMessage) error {
			row, err := toObject(event)
			if err != nil {
				return err
			}
			return writeJSON(out, clean(row), "", MaxRowBytes)
		})
	})
}

func (w *writer) addEvidence(t Trial, record object, all, patches mask) error {
	var typed result.Trial
	if err := json.Unmarshal(t.Record, &typed); err != nil {
		return err
	}
	err := EachArtifact(&typed, func(prefix string, a result.Artifact) error {
		if _, done := w.files[prefix+a.Name]; done {
			return nil
		}
		in, err := w.Open(prefix, a.Name)
		if err != nil {
			return fmt.Errorf("%s: %w", prefix, err)
		}
		defer in.Close()
		m, hash := all, sha256.New()
		if path.Ext(a.Name) == ".patch" {
			m = patches
		}
		copyMasked := func(out io.Writer) error { return m.copy(out, io.TeeReader(in, hash)) }
		if err := w.add(prefix+a.Name, copyMasked); err != nil {
			return err
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != a.SHA256 {
			return fmt.Errorf("%s%s was altered in the object store: its SHA-256 is %s, not %s", prefix, a.Name,
				got, a.SHA256)
		}
		return nil
	})
	// Masking changes a file's hash.
	earlier, _ := record["earlierTries"].([]any)
	for _, try := range append([]any{record}, earlier...) {
		try, _ := try.(object)
		listed, _ := try["artifacts"].([]any)
		for _, a := range listed {
			if a, ok := a.(object); ok {
				written := w.files[fmt.Sprintf("%s%s", try["artifactPrefix"], a["name"])]
				a["sha256"], a["size"] = written.SHA256, written.Size
			}
		}
	}
	return err
}

func (w *writer) spooled(runID string, each func([]byte) error) error {
	f, err := os.Open(filepath.Join(w.Scratch, runID))
	if err != nil {
		return err
	}
	defer f.Close()
	return eachLine(f, each)
}

func eachLine(r io.Reader, each func([]byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxRowBytes)
	for n := 1; lines.Scan(); n++ {
		if err := each(lines.Bytes()); err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a row is over the limit of %d MiB", MaxRowBytes>>20)
	}
	return lines.Err()
}

func utc(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}
