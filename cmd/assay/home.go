package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/plugins/textfile"
)

const tokenFile = "token"

// forOthers are the permissions of everyone but a file's owner.
const forOthers fs.FileMode = 0o077

// closeHome makes the home if need be, and closes what holds keys, source or
// evidence to other users. A copy, or a mkdir, may have left that open.
func closeHome(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return fmt.Errorf("%w; set ASSAY_HOME to a folder that you can write to", err)
	}
	for _, name := range []string{"services", "data", "work", ".env"} {
		path := filepath.Join(home, name)
		if info, err := os.Stat(path); err == nil && info.Mode()&forOthers != 0 {
			// What is another user's, or mounted read-only, is as its provider wants it.
			os.Chmod(path, info.Mode()&^forOthers) //nolint:errcheck // see above
		}
	}
	return nil
}

// homeToken returns the home's token, and makes it if there is none.
func homeToken(home string) (string, error) {
	path := filepath.Join(home, tokenFile)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = writeToken(path); err == nil {
			info, err = os.Stat(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("the home's token: %w", err)
	}
	const remedy = "delete it to get a new one, and restart assay serve"
	if info.Mode()&forOthers != 0 {
		return "", fmt.Errorf("%s is open to other users, who may know it by now; %s", path, remedy)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return "", fmt.Errorf("the home's token: %w", err)
	}
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold one word; %s", path, remedy)
	}
	return words[0], nil
}

func writeToken(path string) error {
	if err := closeHome(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".token-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = fmt.Fprintln(f, rand.Text())
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link fails if another process was first, so both get the same token.
	if err := os.Link(f.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
