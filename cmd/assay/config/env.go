package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"

	"assay/plugins/textfile"
)

// Env is the environment over the .env files. It is not put into the process's
// own, so that no installer inherits a key from .env.
type Env map[string]string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string { return e[name] }

func (e Env) set(name, value string) {
	// An empty line of a template must not hide a key that is set elsewhere.
	if value = strings.TrimSpace(value); value != "" {
		e[name] = value
	}
}

func (c *Config) loadEnv() error {
	process := Env{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		process.set(name, value)
	}
	c.Env = Env{}
	if err := c.readDotenv(".env"); err != nil {
		return err
	}
	maps.Copy(c.Env, process)
	var err error
	if c.Home, err = home(c.Env); err != nil {
		return err
	}
	if err := c.readDotenv(filepath.Join(c.Home, ".env")); err != nil {
		return err
	}
	maps.Copy(c.Env, process)
	return nil
}

func (c *Config) readDotenv(path string) error {
	path, _ = filepath.Abs(path) // reading it reports a lost working directory
	// Some projects keep a virtual environment under this name.
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	text, err := textfile.Read(path)
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	values, err := godotenv.UnmarshalBytes(text)
	if _, nameless := values[""]; err != nil || nameless {
		// The parser's own message quotes the file, keys and all.
		for i, line := range strings.Split(string(text), "\n") {
			if _, err := godotenv.Unmarshal(line + "\n"); err != nil {
				return fmt.Errorf("%s: line %d is not of the form NAME=value", path, i+1)
			}
		}
		return fmt.Errorf("%s: a line is not of the form NAME=value", path)
	}
	for name, value := range values {
		c.Env.set(name, value)
	}
	c.Files = append(c.Files, path)
	return nil
}

func home(env Env) (string, error) {
	dir := env.Get("ASSAY_HOME")
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		dir = filepath.Join(env.Get("HOME"), rest) // no shell has seen a value from .env
	}
	switch {
	case dir != "":
		return filepath.Abs(dir)
	case filepath.IsAbs(env.Get("XDG_DATA_HOME")):
		return filepath.Join(env.Get("XDG_DATA_HOME"), "assay"), nil
	case env.Get("HOME") != "":
		return filepath.Abs(filepath.Join(env.Get("HOME"), ".local", "share", "assay"))
	}
	return "", errors.New("set ASSAY_HOME or HOME, so that Assay has a folder for its data")
}

func visible(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
