package swerefactor

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

const (
	topLevelName = "pure_refactoring_data.json"
	// topLevelSHA256 is that of the file with 67,505,459 bytes. The release publishes no hash.
	topLevelSHA256 = "69e1846e6f1624cb693262de2648c973470ee2ce8a753e38d1666f5d620c3fdc"

	maxFileBytes = 1 << 30
	maxRows      = 20_000
)

// row is the part of a published row that is used.
type row struct {
	UniqueID       string `json:"uniqueId"`
	Type           string `json:"type"`
	Description    string `json:"description"`
	ProjectName    string `json:"projectName"`
	CommitID       string `json:"commitId"`
	FilePathBefore string `json:"filePathBefore"`
	FilePathAfter  string `json:"filePathAfter"`
	// MethodNameBefore is class#name.
	MethodNameBefore string     `json:"methodNameBefore"`
	After            string     `json:"sourceCodeAfterRefactoring"`
	AfterWhole       string     `json:"sourceCodeAfterForWhole"`
	Locations        []location `json:"diffLocations"`
	CompileCommand   *string    `json:"compileCommand"`
	// CompileJDK is published as a number, with 1.8 for 8.
	CompileJDK any `json:"compileJDK"`

	// file is the name of the file that it is in, and number its place there.
	file   string
	number int
	// broken says why it could not be read.
	broken error
}

type location struct {
	StartLine int `json:"startLine"`
	EndLine   int `json:"endLine"`
}

// dataFiles returns the release's top-level file, which has every task, or else all files.
func dataFiles(data fs.FS) (names []string, err error) {
	err = fs.WalkDir(data, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	})
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	if i := slices.IndexFunc(names, func(name string) bool { return path.Base(name) == topLevelName }); i >= 0 {
		names = names[i : i+1]
	}
	return names, err
}

// readFile passes take each row of a file, one at a time: the release's is 67 MB.
func readFile(data fs.FS, name string, take func(row)) (sdk.TaskFile, error) {
	f, err := data.Open(name)
	if err != nil {
		return sdk.TaskFile{}, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxFileBytes {
		return sdk.TaskFile{}, fmt.Errorf("%s is over the limit of %d MiB", name, maxFileBytes>>20)
	}
	hash := sha256.New()
	if err := readRows(io.TeeReader(f, hash), path.Base(name), take); err != nil {
		return sdk.TaskFile{}, fmt.Errorf("%s: %w", name, err)
	}
	file := sdk.TaskFile{SHA256: fmt.Sprintf("%x", hash.Sum(nil))}
	if same := file.SHA256 == topLevelSHA256; same || path.Base(name) == topLevelName {
		file.MatchesPin = &same
	}
	return file, nil
}

// readRows reads a JSON array, or JSON Lines, to its end.
func readRows(r io.Reader, file string, take func(row)) error {
	text := bufio.NewReaderSize(textfile.Decode(r), 1<<16)
	start, _ := text.Peek(1 << 10) // a shorter file is fine
	listed := strings.HasPrefix(strings.TrimSpace(string(start)), "[")
	in := json.NewDecoder(text)
	if listed {
		in.Token() //nolint:errcheck // it is the bracket
	}
	number := 0
	for in.More() {
		number++
		if number > maxRows {
			return fmt.Errorf("it has over %d rows", maxRows)
		}
		r := row{file: file, number: number}
		err := in.Decode(&r)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			r.broken = fmt.Errorf("its %s is a JSON %s", wrong.Field, wrong.Value)
		} else if ok {
			r.broken = fmt.Errorf("it is a JSON %s, not an object", wrong.Value)
		} else if err != nil {
			// How many rows are lost cannot be known, so none is kept.
			return fmt.Errorf("it is cut short or is not JSON, in row %d: %w", number, err)
		}
		take(r)
	}
	if listed {
		if _, err := in.Token(); err != nil {
			return fmt.Errorf("it is cut short after row %d", number)
		}
	}
	if _, err := in.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("it has text that is not JSON after row %d", number)
	}
	return nil
}
