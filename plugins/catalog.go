// Package plugins is the catalog of benchmarks, agents, metrics and language
// servers: those shipped in the binary, and those dropped into a folder. Both
// follow the contracts in [sdk].
package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// Plugin is one directory.
type Plugin struct {
	Kind    sdk.Kind
	ID      string
	Shipped bool
	sdk.Manifest
	// Files is the directory, and Dir its path if it is a drop-in.
	Files fs.FS
	Dir   string
	// Digest covers the directory's files.
	Digest string
	// Findings are those that a benchmark ships.
	Findings []Finding
	// Exec starts a drop-in's module: an interpreter, if it is a script, and
	// last the module's path inside the directory.
	Exec []string
	// Builtin is true if the module is compiled in; see [Module].
	Builtin bool
	// Err is why the plugin cannot be used.
	Err error

	// attached leads from each stage that a benchmark's manifest does not list to the suites that it follows.
	attached map[string][]string
	// ownPreserved is the manifest's rule, without those stages.
	ownPreserved string
}

// Name is the plugin's kind and id.
func (p *Plugin) Name() string { return string(p.Kind) + "/" + p.ID }

// Revision identifies what the plugin is today, for provenance and cache keys.
func (p *Plugin) Revision() string { return fmt.Sprintf("%s (%s)", p.Version, p.Digest) }

// HasModule reports whether there is a module to call.
func (p *Plugin) HasModule() bool { return p.Builtin || len(p.Exec) > 0 }

// Catalog is every plugin found at start, sound or broken.
type Catalog struct{ all []*Plugin }

// Load reads the shipped plugins and those under dir. A broken plugin is kept
// with its error, and stops nothing else.
func Load(dir string) *Catalog {
	c := &Catalog{}
	for _, kind := range sdk.Kinds() {
		entries, _ := fs.ReadDir(shipped, string(kind)) // a kind may have no shipped plugin
		for _, e := range entries {
			files, err := fs.Sub(shipped, string(kind)+"/"+e.Name())
			p := &Plugin{Kind: kind, ID: e.Name(), Shipped: true, Files: files}
			p.Err = errors.Join(err, p.load())
			c.all = append(c.all, p)
		}
	}
	c.loadDropIns(dir)
	for _, p := range c.all {
		if p.Err == nil && p.Kind == sdk.KindBenchmark {
			p.Err = errors.Join(c.attachFollowers(p), c.checkStages(p.Benchmark))
		}
	}
	slices.SortStableFunc(c.all, func(a, b *Plugin) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID))
	})
	return c
}

func (c *Catalog) loadDropIns(dir string) {
	for _, kind := range folders(dir) {
		for _, id := range folders(filepath.Join(dir, kind)) {
			p := Open(sdk.Kind(kind), filepath.Join(dir, kind, id))
			// A name on a published result must mean one thing.
			if c.find(p.Kind, id) != nil {
				p.Err = errors.New("a shipped plugin has this id; rename the folder")
			}
			c.all = append(c.all, p)
		}
	}
}

// Open reads the drop-in at dir. An empty kind is taken from its manifest.
func Open(kind sdk.Kind, dir string) *Plugin {
	p := &Plugin{Kind: kind, ID: filepath.Base(dir), Dir: dir, Files: os.DirFS(dir)}
	if kind != "" && !slices.Contains(sdk.Kinds(), kind) {
		p.Err = fmt.Errorf("%q is not a kind of plugin; move it under one of %v", kind, sdk.Kinds())
	} else {
		p.Err = p.load()
	}
	return p
}

// folders lists the visible folders in dir, following links.
func folders(dir string) []string {
	entries, _ := os.ReadDir(dir) // most homes have no drop-ins
	var names []string
	for _, e := range entries {
		info, err := os.Stat(filepath.Join(dir, e.Name()))
		if err == nil && info.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names
}

// All lists the plugins by kind and id.
func (c *Catalog) All() []*Plugin { return c.all }

func (c *Catalog) find(kind sdk.Kind, id string) *Plugin {
	for _, p := range c.all {
		if p.Kind == kind && p.ID == id {
			return p
		}
	}
	return nil
}

var nouns = map[sdk.Kind]string{
	sdk.KindBenchmark: "benchmark", sdk.KindAgent: "agent", sdk.KindMetric: "metric", sdk.KindLSP: "language server",
}

// Get returns a usable plugin, or an error that lists the valid choices.
func (c *Catalog) Get(kind sdk.Kind, id string) (*Plugin, error) {
	p := c.find(kind, id)
	if p == nil {
		var choices []string
		for _, p := range c.all {
			if p.Kind == kind && p.Err == nil {
				choices = append(choices, p.ID)
			}
		}
		return nil, fmt.Errorf("unknown %s %.100q; valid: %s", nouns[kind], id, strings.Join(choices, ", "))
	}
	if p.Err != nil {
		return nil, fmt.Errorf("the %s %s is broken: %w", nouns[kind], id, p.Err)
	}
	return p, nil
}
