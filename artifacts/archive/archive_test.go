package archive

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

const (
	runID   = "01900000-0000-7000-8000-000000000001"
	prefix  = "runs/" + runID + "/a/b/1/try-2/"
	earlier = "runs/" + runID + "/a/b/1/try-1/"
	secret  = "sk-0123456789"
)

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// sample is a campaign of one trial, with a field that this release does not know.
func sample() Source {
	objects := map[string]string{
		prefix + "diff.patch":   "+SOURCE /srv/repos/x " + secret,
		prefix + "result.json":  `{"passed": true, "performed": true, "preserved": true, "verified": true}`,
		prefix + "terminal.log": "SOURCE " + secret + " /srv/repos/x/y /opt/assay/tool",
		earlier + "eval/a.log":  "/home/someone/tool",
	}
	listed := func(prefix string) (files []object) {
		for _, key := range slices.Sorted(maps.Keys(objects)) {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				files = append(files, object{"name": name, "size": len(objects[key]), "sha256": sum(objects[key])})
			}
		}
		return files
	}
	record, _ := json.Marshal(object{
		"formatVersion": 1, "id": "01900000-0000-7000-8000-000000000002", "runId": runID, "taskKey": "a/b",
		"repeat": 1, "status": "judged",
		"passed": true, "performed": true, "preserved": true, "verified": true, "message": "=SOURCE",
		"facets": object{"kind": "k"},
		"later":  json.RawMessage(`{"big": 12345678901234567890, "text": "SOURCE\nSOURCE"}`), "provenance": object{
			"plugins": object{}, "toolchain": object{},
		},
		"stages":         []object{{"id": "m", "outputs": object{"score": 0.5, "found": []string{"SOURCE"}}}},
		"artifactPrefix": prefix, "artifacts": listed(prefix),
		"earlierTries": []object{
			{"message": "stat /home/someone/tool: gone", "artifactPrefix": earlier, "artifacts": listed(earlier)},
		},
	})
	task := `{"prompt": "SOURCE", "repository": {"source": {"path": "/srv/repos/x", "git": ` +
		`"https://me:password@host/x"}}, "task": {"options": {"m": {"code": "SOURCE"}}}}`
	created := time.Date(2026, 1, 2, 3, 4, 5, 0, time.FixedZone("", 3600))
	return Source{
		Campaign: &Campaign{
			ID: "01900000-0000-7000-8000-000000000003", Request: []byte(`{"command": "SOURCE ` + secret + `"}`),
			CreatedAt: created,
		},
		Runs: []Run{{
			ID: runID, Status: "completed", Evidence: Whole, CreatedAt: created,
			Settings: []byte(
				`{"request": {"benchmark": "b", "command": "SOURCE", "selfCheck": {"grader": true, "attempts": 3}}}`),
		}},
		Trials: func(_ string, each func(Trial) error) error { return each(Trial{"evaluate", []byte(task), record}) },
		Events: func(_ string, each func(json.RawMessage) error) error {
			return each([]byte(`{"id": 1, "type": "agent", "message": "SOURCE"}`))
		},
		Open: func(prefix, name string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(objects[prefix+name])), nil
		},
	}
}

func write(t testing.TB, source Source, withoutSource bool) ([]byte, string) {
	var out bytes.Buffer
	digest, err := Write(&out, source, Options{
		WithoutSource: withoutSource, Secrets: []string{secret, "k"}, HostPaths: []string{"/opt"}, Scratch: t.TempDir(),
	})
	require.NoError(t, err)
	return out.Bytes(), digest
}

func check(t testing.TB, data []byte) (*Archive, error) {
	a, err := Open(bytes.NewReader(data), int64(len(data)))
	if err == nil {
		_, err = a.Check(t.Context())
	}
	return a, err
}

type files map[string]string

func unzip(t testing.TB, data []byte) files {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	all := files{}
	for _, f := range z.File {
		content, err := fs.ReadFile(z, f.Name)
		require.NoError(t, err)
		all[f.Name] = string(content)
	}
	return all
}

// zip packs them as another tool would, and then adds entries that have only a header.
func (f files) zip(t testing.TB, more ...*zip.FileHeader) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, content := range f {
		w, err := z.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = io.WriteString(w, content)
		require.NoError(t, err)
	}
	for _, header := range more {
		_, err := z.CreateRaw(header)
		require.NoError(t, err)
	}
	require.NoError(t, z.Close())
	return out.Bytes()
}

func (f files) with(name, old, replacement string) files {
	changed := maps.Clone(f)
	changed[name] = strings.ReplaceAll(f[name], old, replacement)
	return changed
}

// relisted has a manifest that fits the files again.
func (f files) relisted(t testing.TB) files {
	var m object
	require.NoError(t, json.Unmarshal([]byte(f[manifestFile]), &m))
	var listed []object
	for name, content := range f {
		if name != manifestFile {
			listed = append(listed, object{"name": name, "size": len(content), "sha256": sum(content)})
		}
	}
	m["files"] = listed
	data, _ := json.Marshal(m)
	return f.with(manifestFile, f[manifestFile], string(data))
}

// A published archive is cited by its digest. If this fails, the format has changed, and needs a new version.
func TestTheDigestIsTheSameInEveryRelease(t *testing.T) {
	data, digest := write(t, sample(), false)
	require.Equal(t, "sha256:f824c2687f8f39012af551b79f0b90238998c774db02054ef023fc1ef7432205", digest)
	require.Equal(t, digest, "sha256:"+sum(unzip(t, data)[manifestFile]))
	again, _ := write(t, sample(), false)
	require.Equal(t, data, again)

	a, err := check(t, unzip(t, data).zip(t, &zip.FileHeader{Name: "rows/"}))
	require.NoError(t, err)
	require.Equal(t, digest, a.Digest, "packing it again changes nothing")
}

func TestWhatIsPrivateStaysOut(t *testing.T) {
	data, _ := write(t, sample(), false)
	_, err := check(t, data)
	require.NoError(t, err)
	all := unzip(t, data)
	require.Equal(t, "SOURCE ************* ************/y /opt/assay/tool", all[prefix+"terminal.log"])
	require.Equal(t, "+SOURCE /srv/repos/x *************", all[prefix+"diff.patch"], "a patch must still apply")
	require.Contains(t, all[trialsTable], `12345678901234567890`)
	require.Contains(t, all[trialsTable], `'=SOURCE`)
	delete(all, prefix+"diff.patch")
	require.NotRegexp(t, secret+"|/srv|someone|password", fmt.Sprint(all))

	data, _ = write(t, sample(), true)
	_, err = check(t, data)
	require.NoError(t, err)
	require.NotContains(t, fmt.Sprint(unzip(t, data)), "SOURCE")
	require.Contains(t, unzip(t, data)[trialsFile(runID)], `"outputs":{"score":0.5}`)
}

func TestAlteredEvidenceIsNotArchived(t *testing.T) {
	source := sample()
	source.Open = func(string, string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("other")), nil }
	_, err := Write(io.Discard, source, Options{Scratch: t.TempDir()})
	require.ErrorContains(t, err, "diff.patch was altered in the object store")
}

func TestBadArchivesAreRefusedWithTheCause(t *testing.T) {
	data, _ := write(t, sample(), false)
	good, rows, patch := unzip(t, data), trialsFile(runID), prefix+"diff.patch"
	link := &zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink)
	lacking := maps.Clone(good)
	delete(lacking, patch)
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"not a ZIP file", nil},
		{"truncated", data[:len(data)/2]},
		{"has no manifest.json", files{"a": "b"}.zip(t)},
		{"format version 2, from a newer Assay", files{manifestFile: `{"files": 1, "formatVersion": 2}`}.zip(t)},
		{
			"format version 9, from a newer Assay",
			good.with(rows, `"formatVersion":1`, `"formatVersion":9`).relisted(t).zip(t),
		},
		{"could escape", good.zip(t, &zip.FileHeader{Name: "../x"})},
		{"could escape", good.zip(t, &zip.FileHeader{Name: "/etc/x"})},
		{"could escape", good.zip(t, &zip.FileHeader{Name: `runs\..\..\x`})},
		{"could escape", good.zip(t, &zip.FileHeader{Name: `C:/x`})},
		{"could escape", good.zip(t, link)},
		{"could escape", good.with(rows, "a/b/1/try-2", "../other").relisted(t).zip(t)},
		{"escapes its run's folder", good.with(rows, `"runs/`, `"archives/`).relisted(t).zip(t)},
		{"more than the limit of 32 GiB", good.zip(t, &zip.FileHeader{Name: "big", UncompressedSize64: MaxBytes})},
		{"twice", good.zip(t, &zip.FileHeader{Name: patch})},
		{"does not list extra", good.zip(t, &zip.FileHeader{Name: "extra"})},
		{"it lacks", lacking.zip(t)},
		{"no trial has the file", good.with(prefix+"extra", "", "x").relisted(t).zip(t)},
		{"diff.patch was altered: its SHA-256", good.with(patch, "+", "-").zip(t)},
		{"not the file that its trial's record lists", good.with(patch, "+", "-").relisted(t).zip(t)},
		{"trials.jsonl was altered", good.with(rows, `"kind":"k"`, `"kind":"x"`).zip(t)},
		{
			"verified is not what performed and preserved give",
			good.with(rows, `"preserved":true`, `"preserved":false`).relisted(t).zip(t),
		},
		{"its verdicts are not those of", good.with(rows, `"passed":true`, `"passed":false`).relisted(t).zip(t)},
		{
			"its verdicts are not those of",
			good.with(rows, `"passed":true`, `"alwaysOpen":["passed"],"passed":true`).relisted(t).zip(t),
		},
		{"trials.csv is not the table", good.with(trialsTable, "true", "TRUE").relisted(t).zip(t)},
		{"summary.csv is not the table", good.with(summaryTable, ",1\n", ",2\n").relisted(t).zip(t)},
		{"exceeded max depth", good.with(rows, `"k"`, strings.Repeat("[", 20000)).relisted(t).zip(t)},
	} {
		_, err := check(t, c.data)
		require.ErrorContains(t, err, c.want)
	}
}

func TestATaskThatTheArchiveLeavesOutMustBeAlwaysOpen(t *testing.T) {
	plain, open := &result.Trial{Status: result.Judged}, &result.Trial{
		Status: result.Judged, Judgement: result.Judgement{AlwaysOpen: []string{"verified"}},
	}
	require.Equal(t, DifferentVerdict, Against(open, plain).Outcome)
	require.Equal(t, Reproduced, Against(open, open).Outcome)
	require.Equal(t, Reproduced, Against(plain, open).Outcome, "an older release did not say")
}

func FuzzCheck(f *testing.F) {
	data, _ := write(f, sample(), false)
	good := unzip(f, data)
	f.Add(data, good[trialsFile(runID)], good[runFile(runID)])
	f.Add([]byte("PK\x03\x04"), `{"record": null}`, `null`)
	f.Fuzz(func(t *testing.T, data []byte, trials, run string) {
		edited := maps.Clone(good)
		edited[trialsFile(runID)], edited[runFile(runID)] = trials, run
		for _, data := range [][]byte{data, edited.relisted(t).zip(t)} {
			if a, err := check(t, data); err == nil {
				require.NotEmpty(t, a.ID())
			}
		}
	})
}

func FuzzMaskAcrossReads(f *testing.F) {
	f.Add("a secret, secret-longer and aaaa", "secret", "secret-longer")
	f.Add("aaaaab", "aa", "ab")
	f.Fuzz(func(t *testing.T, text, a, b string) {
		if a == "" || b == "" {
			return
		}
		m, want := mask{[]byte(a), []byte(b)}, []byte(text)
		m.apply([]byte(text), want)
		var got bytes.Buffer
		require.NoError(t, m.copy(&got, iotest.OneByteReader(strings.NewReader(text))))
		require.Equal(t, string(want), got.String())
		require.True(t, strings.Contains(a, "*") || !strings.Contains(got.String(), a))
	})
}
