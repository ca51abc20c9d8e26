// Package config reads config.yaml, .env and the environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay"
	"assay/agentrun/sandbox"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/plugins/textfile"
)

const (
	version  = 1
	fileName = "config.yaml"
)

// Config is all of a process's settings.
type Config struct {
	Version     int               `json:"version"`
	Sandbox     sandbox.Isolation `json:"sandbox"`
	Concurrency int               `json:"concurrency"`
	Drain       Duration          `json:"drain"`
	Workspaces  string            `json:"workspaces"`
	Defaults    struct {
		Timeout Duration `json:"timeout"`
	} `json:"defaults"`
	Limits struct {
		Patch        Size     `json:"patch"`
		TerminalLog  Size     `json:"terminalLog"`
		StageLog     Size     `json:"stageLog"`
		StageTimeout Duration `json:"stageTimeout"`
		Processes    int      `json:"processes"`
		Memory       Cap      `json:"memory"`
		Disk         Cap      `json:"disk"`
	} `json:"limits"`
	Retention struct {
		Evidence Cap `json:"evidence"`
	} `json:"retention"`
	Retrieval Retrieval `json:"retrieval"`
	Log       struct {
		Level  Level  `json:"level"`
		Format string `json:"format"`
	} `json:"log"`
	Providers map[string]Provider `json:"providers"`

	// Home is the absolute path of ASSAY_HOME.
	Home string `json:"-"`
	Env  Env    `json:"-"`
	// Files lists the files that were read.
	Files []string `json:"-"`
}

// Load reads the defaults, then config.yaml in the working directory, then the
// one in the home. An explicit file takes the place of the last two.
func Load(explicit string) (*Config, error) {
	c := &Config{}
	if err := c.loadEnv(); err != nil {
		return nil, err
	}
	if err := textfile.DecodeYAML(assay.DefaultConfig, c); err != nil {
		return nil, fmt.Errorf("the embedded %s: %w", fileName, err)
	}
	paths := []string{fileName, filepath.Join(c.Home, fileName)}
	if explicit = cmp.Or(explicit, c.Env.Get("ASSAY_CONFIG")); explicit != "" {
		paths = []string{explicit}
	}
	for _, path := range paths {
		path, _ = filepath.Abs(path) // reading it reports a lost working directory
		text, err := textfile.Read(path)
		if explicit == "" && absent(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err = textfile.DecodeYAML(text, c); err == nil || c.Version != version {
			err = c.check()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		c.Files = append(c.Files, path)
	}
	return c, c.check()
}

// absent also covers a working directory that this user may not look into.
func absent(err error) bool {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrPermission) {
		return !visible(pathErr.Path)
	}
	return errors.Is(err, fs.ErrNotExist)
}

var variableName = regexp.MustCompile(`^([A-Za-z_][A-Za-z0-9_]*)?$`)

func (c *Config) check() error {
	switch {
	case c.Version != version:
		return fmt.Errorf("version is %d; this Assay reads %d", c.Version, version)
	case c.Sandbox != sandbox.Bubblewrap && c.Sandbox != sandbox.None:
		return fmt.Errorf("sandbox is %q; valid: %s, %s", c.Sandbox, sandbox.Bubblewrap, sandbox.None)
	case c.Concurrency < 1 || c.Concurrency > jobs.MaxConcurrency:
		return fmt.Errorf("concurrency is %d; valid: 1 to %d", c.Concurrency, jobs.MaxConcurrency)
	case c.Workspaces != "reused" && c.Workspaces != "fresh":
		return fmt.Errorf("workspaces is %q; valid: reused, fresh", c.Workspaces)
	case c.Limits.Processes < 32:
		return fmt.Errorf("limits.processes is %d; it counts threads too, and must be at least 32", c.Limits.Processes)
	case !slices.Contains([]string{"auto", "json", "text"}, c.Log.Format):
		return fmt.Errorf("log.format is %q; valid: auto, json, text", c.Log.Format)
	}
	for name, p := range c.Providers {
		if err := p.check(name); err != nil {
			return err
		}
	}
	return c.Retrieval.check()
}

// IsHTTP reports whether address is an http or https URL.
func IsHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Secrets returns the variables that an agent's manifest may name: none of
// Assay's own, no provider's key under any name, and none of AWS's if those open the evidence.
func (c *Config) Secrets() map[string]string {
	objects, _ := c.ObjectStore() // opening it reports the error
	secrets := maps.Clone(c.Env)
	maps.DeleteFunc(secrets, func(name, value string) bool {
		for _, p := range c.Providers {
			if name == p.KeyEnv || value == c.Env.Get(p.KeyEnv) {
				return true
			}
		}
		return strings.HasPrefix(name, "ASSAY_") || (objects.AWS != nil && strings.HasPrefix(name, "AWS_"))
	})
	return secrets
}

// TrialLimits returns the limits that a run freezes.
func (c *Config) TrialLimits() domain.Limits {
	l := c.Limits
	return domain.Limits{
		PatchBytes: int64(l.Patch), TerminalBytes: int64(l.TerminalLog), StageLogBytes: int64(l.StageLog),
		StageSeconds: int(time.Duration(l.StageTimeout).Seconds()),
	}
}
