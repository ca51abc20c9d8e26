package plugins

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

const manifestName = "plugin.yaml"

func (p *Plugin) load() error {
	if !idPattern().MatchString(p.ID) {
		return errors.New("the folder's name is the plugin's id, and may hold only letters, digits, '-', '_' and '.'")
	}
	text, err := textfile.ReadFS(p.Files, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the folder has no " + manifestName)
	} else if err != nil {
		return err
	}
	err = textfile.DecodeYAML(text, &p.Manifest)
	// A newer manifest has keys that we lack; its version is the real cause.
	if p.APIVersion != sdk.Version && (err == nil || p.APIVersion != 0) {
		err = fmt.Errorf("apiVersion is %d; this Assay reads %d", p.APIVersion, sdk.Version)
	}
	if err == nil {
		err = p.resolveModule()
	}
	if err == nil {
		err = p.check()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", manifestName, err)
	}
	if b := p.Benchmark; b != nil && b.Findings != "" {
		if p.Findings, err = readFindings(p.Files, b.Findings); err != nil {
			return fmt.Errorf("%s: %w", b.Findings, err)
		}
	}
	p.Digest, err = p.digest()
	return err
}

func (p *Plugin) resolveModule() error {
	if p.Shipped {
		_, p.Builtin = Module(p.Name())
		return nil
	}
	if p.Module == "" {
		return nil
	}
	name := path.Clean(p.Module)
	f, err := p.Files.Open(name)
	if err != nil {
		return fmt.Errorf("module %q is not a file in the plugin's folder", p.Module)
	}
	defer f.Close()
	// The #! line is read here because the kernel cannot read one that an
	// editor gave a BOM or a CRLF.
	line, _ := bufio.NewReader(io.LimitReader(f, 256)).ReadBytes('\n')
	if interpreter, ok := strings.CutPrefix(string(textfile.TrimBOM(line)), "#!"); ok {
		p.Exec = append(strings.Fields(interpreter), name)
	} else if strings.HasPrefix(string(line), "\x7fELF") {
		p.Exec = []string{name}
	} else {
		return fmt.Errorf("module %q is neither a Linux program nor a script with a #! line", p.Module)
	}
	return nil
}

// walk visits the plugin's own files. A benchmark's source trees are not among
// them: they can be large, and have pins of their own. Nor are its findings,
// or saving them would change the very plugin that they are about.
func (p *Plugin) walk(visit func(name string, f fs.File) error) error {
	skip := map[string]bool{}
	if p.Benchmark != nil {
		skip[path.Clean(p.Benchmark.Findings)] = true
		for _, repo := range p.Benchmark.Repositories {
			skip[path.Clean(repo.Source.Path)], skip[path.Clean(repo.Source.Git)] = true, true
		}
		if data := p.Benchmark.Data; data != nil {
			skip[path.Clean(data.Source.Path)] = true
		}
	}
	return fs.WalkDir(p.Files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name != "." && (skip[name] || d.Name() == ".git" || d.Name() == "__pycache__") {
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := fs.Stat(p.Files, name); err != nil || !info.Mode().IsRegular() {
			return nil //nolint:nilerr // a dangling link, such as an editor's lock, is not part of the plugin
		}
		f, err := p.Files.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return visit(name, f)
	})
}

func (p *Plugin) digest() (string, error) {
	all := sha256.New()
	err := p.walk(func(name string, f fs.File) error {
		one := sha256.New()
		_, err := io.Copy(one, f)
		fmt.Fprintf(all, "%x %q\n", one.Sum(nil), name)
		return err
	})
	return fmt.Sprintf("%x", all.Sum(nil))[:12], err
}

// CopyTo writes the plugin's files into dir, readable by the sandbox's user
// whatever their modes were. It fails if they changed since they were loaded,
// since results would then carry the wrong digest.
func (p *Plugin) CopyTo(dir string) error {
	if now, err := p.digest(); err != nil {
		return err
	} else if now != p.Digest {
		return fmt.Errorf("the files of plugin %s changed; restart Assay to load them", p.Name())
	}
	return p.walk(func(name string, f fs.File) error {
		target := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, f)
		return errors.Join(err, out.Close())
	})
}
