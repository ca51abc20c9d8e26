package archive

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"unicode"

	"assay/artifacts"
	"assay/artifacts/result"
)

// Archive is a file whose manifest and run rows have been read and checked.
// Only [Archive.Check] has looked at the rest.
type Archive struct {
	// Digest names its content.
	Digest string
	// Campaign is nil for the archive of one run.
	Campaign *Campaign
	Runs     []Run
	// Files and Bytes count what it holds, unpacked.
	Files int
	Bytes int64

	entries map[string]*zip.File
	listed  map[string]result.Artifact
}

var (
	isUUID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString
	drive  = regexp.MustCompile(`^[A-Za-z]:`)
)

// IsZIP reports whether a file starts as an archive does.
func IsZIP(r io.ReaderAt) bool {
	start := make([]byte, 4)
	_, err := r.ReadAt(start, 0)
	return err == nil && bytes.Equal(start, []byte("PK\x03\x04"))
}

func checkPath(name string) error {
	const longestKey = 1024
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) || drive.MatchString(name) {
		return fmt.Errorf("the path %.200q could escape the archive's folder", name)
	} else if strings.ContainsFunc(name, unicode.IsControl) || len(name) > longestKey {
		return fmt.Errorf("the path %.200q has a control character, or over %d bytes", name, longestKey)
	}
	return nil
}

// Open reads an archive's directory and manifest. It unpacks nothing else until
// the paths and the sizes are known to be in bounds.
func Open(r io.ReaderAt, size int64) (*Archive, error) {
	if size > MaxZIPBytes {
		return nil, fmt.Errorf("the archive is over the limit of %d GiB", MaxBytes>>30)
	}
	z, err := zip.NewReader(r, size)
	switch {
	case err != nil && IsZIP(r):
		return nil, fmt.Errorf("the archive is truncated or damaged: its directory cannot be read (%w)", err)
	case err != nil:
		return nil, errors.New("it is not a ZIP file")
	case len(z.File) > MaxFiles:
		return nil, fmt.Errorf("the archive has %d files; the limit is %d", len(z.File), MaxFiles)
	}
	a := &Archive{entries: map[string]*zip.File{}, listed: map[string]result.Artifact{}}
	for _, f := range z.File {
		if err := checkPath(strings.TrimSuffix(f.Name, "/")); err != nil {
			return nil, err
		}
		// The reader holds each file to the size that it declares.
		switch {
		case f.Mode().IsDir() && f.UncompressedSize64 == 0:
			continue
		case !f.Mode().IsRegular():
			return nil, fmt.Errorf("%.200s is a link or a device, which could escape the archive's folder", f.Name)
		case a.entries[f.Name] != nil:
			return nil, fmt.Errorf("the archive was altered: it has %.200s twice", f.Name)
		case f.UncompressedSize64 > uint64(MaxBytes-a.Bytes):
			return nil, fmt.Errorf("the archive unpacks to more than the limit of %d GiB", MaxBytes>>30)
		}
		a.entries[f.Name], a.Files, a.Bytes = f, a.Files+1, a.Bytes+int64(f.UncompressedSize64)
	}
	m, err := a.readManifest()
	if err != nil {
		return nil, err
	}
	return a, a.readRunsAndCampaign(m)
}

func (a *Archive) readManifest() (m manifest, err error) {
	if a.entries[manifestFile] == nil {
		return m, errors.New("it is not an archive of Assay's: it has no " + manifestFile)
	}
	data, err := a.read(manifestFile, maxManifestBytes)
	if err != nil {
		return m, err
	}
	// A newer format may have changed any other field, so its error comes last.
	switch err = json.Unmarshal(data, &m); {
	case m.FormatVersion > FormatVersion:
		return m, fmt.Errorf("the archive has format version %d, from a newer Assay, and this one knows %d; "+
			"upgrade Assay", m.FormatVersion, FormatVersion)
	case err != nil:
		return m, fmt.Errorf("%s cannot be read: %w", manifestFile, err)
	case m.Format != formatName || m.FormatVersion < 1:
		return m, errors.New("it is not an archive of Assay's: its " + manifestFile + " is of another kind")
	}
	own, _ := sizeAndHash(manifestFile, io.Discard, func(w io.Writer) error { _, err := w.Write(data); return err })
	a.Digest = "sha256:" + own.SHA256
	for _, f := range m.Files {
		if entry := a.entries[f.Name]; entry == nil {
			return m, fmt.Errorf("the archive was altered: it lacks %.200q, which its manifest lists", f.Name)
		} else if size := int64(entry.UncompressedSize64); size != f.Size {
			return m, fmt.Errorf("%.200s was altered: it has %d bytes, and the manifest says %d", f.Name, size, f.Size)
		}
		a.listed[f.Name] = f
	}
	for name := range a.entries {
		if _, ok := a.listed[name]; !ok && name != manifestFile {
			return m, fmt.Errorf("the archive was altered: its manifest does not list %.200s", name)
		}
	}
	return m, nil
}

func (a *Archive) readRunsAndCampaign(m manifest) error {
	if len(m.Runs) == 0 || (m.Campaign == nil && len(m.Runs) > 1) {
		return errors.New(manifestFile + " names neither one run nor a campaign")
	}
	if m.Campaign != nil {
		if err := a.decode(campaignFile, &a.Campaign); err != nil {
			return err
		} else if a.Campaign.ID != *m.Campaign || !isUUID(a.Campaign.ID) {
			return errors.New(campaignFile + " is not of the campaign that the manifest names")
		}
	}
	seen := map[string]bool{}
	for _, id := range m.Runs {
		var run Run
		if !isUUID(id) || seen[id] {
			return fmt.Errorf("%s names %.100q, which is not the id of one more run", manifestFile, id)
		} else if err := a.decode(runFile(id), &run); err != nil {
			return err
		} else if run.ID != id || (run.Evidence != Whole && run.Evidence != Pruned && run.Evidence != Withheld) {
			return errors.New(runFile(id) + " has a wrong id or evidence")
		}
		seen[id], a.Runs = true, append(a.Runs, run)
	}
	return nil
}

// ID is that of its campaign, or else of its run.
func (a *Archive) ID() string {
	if a.Campaign != nil {
		return a.Campaign.ID
	}
	return a.Runs[0].ID
}

// Evidence lists a run's files, by their keys in the object store.
func (a *Archive) Evidence(runID string) (files []result.Artifact) {
	for name, file := range a.listed {
		if strings.HasPrefix(name, artifacts.RunPrefix(runID)) {
			files = append(files, file)
		}
	}
	return files
}

// Stream lets use read one file, and then checks all of it against the manifest.
func (a *Archive) Stream(name string, use func(io.Reader) error) error {
	if a.entries[name] == nil {
		return fmt.Errorf("the archive lacks %.200s", name)
	}
	in, err := a.entries[name].Open()
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	defer in.Close()
	var used error
	got, err := sizeAndHash(name, io.Discard, func(w io.Writer) error {
		used = use(io.TeeReader(in, w))
		_, err := io.Copy(w, in)
		return err
	})
	switch want, listed := a.listed[name]; {
	case err != nil:
		return fmt.Errorf("%s was altered or damaged: %w", name, err)
	case listed && got != want:
		return fmt.Errorf("%s was altered: its SHA-256 is %s, and the manifest says %.64s", name, got.SHA256,
			want.SHA256)
	case used != nil:
		return fmt.Errorf("%s: %w", name, used)
	}
	return nil
}

func (a *Archive) read(name string, limit uint64) (data []byte, err error) {
	if f := a.entries[name]; f != nil && f.UncompressedSize64 > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", name, limit>>20)
	}
	err = a.Stream(name, func(r io.Reader) (err error) { data, err = io.ReadAll(r); return err })
	return data, err
}

func (a *Archive) decode(name string, into any) error {
	data, err := a.read(name, MaxRowBytes)
	if err != nil {
		return err
	}
	if _, err = decodeRow(data, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// decodeRow puts the keys in order first, as the database will. With a key
// there twice, what was checked might otherwise not be what is stored.
func decodeRow(data []byte, into any) (object, error) {
	row, err := toObject(json.RawMessage(data))
	if err == nil {
		data, err = encode(row, "")
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	return row, err
}

func (a *Archive) lines(name string, each func([]byte) error) error {
	return a.Stream(name, func(r io.Reader) error { return eachLine(r, each) })
}

// Trials passes each a run's trials in order, with their records decoded.
func (a *Archive) Trials(runID string, each func(Trial, *result.Trial) error) error {
	return a.trials(runID, func(t Trial, record *result.Trial, _ object) error { return each(t, record) })
}

func (a *Archive) trials(runID string, each func(Trial, *result.Trial, object) error) error {
	return a.lines(trialsFile(runID), func(line []byte) error {
		var t Trial
		var record result.Trial
		row, err := decodeRow(line, &t)
		if err == nil {
			err = json.Unmarshal(t.Record, &record)
		}
		if record.FormatVersion > result.FormatVersion {
			return fmt.Errorf("its record has format version %d, from a newer Assay; upgrade Assay",
				record.FormatVersion)
		} else if err != nil {
			return err
		}
		raw, _ := row["record"].(object)
		return each(t, &record, raw)
	})
}

// Events passes each a run's events in order.
func (a *Archive) Events(runID string, each func(json.RawMessage) error) error {
	return a.lines(eventsFile(runID), func(line []byte) error { return each(bytes.Clone(line)) })
}
