package testcommand

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/sdk"
	"assay/plugins/suite/reach"
)

// options are described in plugin.yaml.
type options struct {
	Build    string     `json:"build"`
	Command  string     `json:"command"`
	Reports  []string   `json:"reports"`
	Restore  []string   `json:"restore"`
	Selected bool       `json:"selected"`
	Select   *selection `json:"select"`
	Rerun    string     `json:"rerun"`
}

type selection struct {
	reach.Budget
	Command string   `json:"command"`
	Folders bool     `json:"folders"`
	Always  []string `json:"always"`
}

// CheckOptions refuses options with which [Run] cannot work on any tree.
func CheckOptions(raw sdk.Options) error {
	_, err := readOptions(raw)
	return err
}

func readOptions(raw sdk.Options) (opts options, err error) {
	if err := raw.Decode(&opts); err != nil {
		return opts, err
	} else if strings.TrimSpace(opts.Command) == "" {
		return opts, errors.New("the option command is needed")
	}
	patterns := slices.Concat(opts.Reports, opts.Restore)
	if s := opts.Select; s != nil {
		if len(s.Files) == 0 || strings.TrimSpace(s.Command) == "" || s.MaxTests < 0 {
			return opts, errors.New("select needs files and a command, and its maxTests cannot be below 0")
		}
		patterns = slices.Concat(patterns, s.Patterns(), s.Always)
	}
	for _, pattern := range patterns {
		if !glob.Valid(pattern) {
			return opts, fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return opts, nil
}

// scripts lists all that the options may run.
func (o options) scripts() []string {
	scripts := []string{o.Build, o.Command, o.Rerun}
	if o.Select != nil {
		scripts = append(scripts, o.Select.Command)
	}
	return scripts
}
