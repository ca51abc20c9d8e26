package copies

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Folder is a folder that an agent can read.
type Folder struct {
	Dir string
	// Skip has paths in it that need no search.
	Skip []string
	// Caches is true if it may hold archives under any name.
	Caches bool
	// Unused is true if no program in it has to keep working.
	Unused bool
}

// Hidden is what came of [Project.Hide].
type Hidden struct {
	// StandIns has, for each path in the folder, the name of what takes its place.
	StandIns map[string]string `json:"standIns,omitempty"`
	// Readable names what had to stay, because a program there needs it.
	Readable []string `json:"readable,omitempty"`
	// Python has the paths of those stand-ins that are Python code.
	Python []string `json:"-"`
}

// replacement has the files of a folder, or a single one under the name ".".
type replacement map[string]file

func single(data []byte) replacement { return replacement{".": {data: data}} }

// Hide writes into the folder out a stand-in for each copy of the project in a
// folder. A stand-in has the project's own code, so that what uses the copy still runs.
func (p *Project) Hide(ctx context.Context, folder Folder, out string, compile Compiler) (Hidden, error) {
	s, err := p.search(ctx, os.DirFS(folder.Dir), folder.Skip...)
	if err != nil {
		return Hidden{}, err
	}
	replacements, readable := s.standIns(folder.Unused)
	archives := &archives{Project: p, folder: folder, compile: compile, users: map[string][]reference{}}
	for _, name := range s.others {
		if archives.mayHold(name) {
			archives.names = append(archives.names, name)
		}
	}
	for _, name := range archives.names {
		if data, changed, err := archives.standIn(ctx, name); err != nil {
			return Hidden{}, fmt.Errorf("hide the project's release in %s: %w", name, err)
		} else if changed {
			replacements[name] = single(data)
		}
	}
	hidden := Hidden{StandIns: map[string]string{}, Readable: append(readable, archives.readable...)}
	for i, name := range slices.Sorted(maps.Keys(replacements)) {
		hidden.StandIns[name] = strconv.Itoa(i)
		if err := replacements[name].write(filepath.Join(out, strconv.Itoa(i))); err != nil {
			return Hidden{}, err
		}
	}
	for _, f := range s.found {
		if f.kind == pythonCode && replacements[f.path] != nil {
			hidden.Python = append(hidden.Python, f.path)
		}
	}
	return hidden, nil
}

func (r replacement) write(target string) error {
	if len(r) == 0 {
		return os.MkdirAll(target, 0o755)
	}
	for name, f := range r {
		name, mode := filepath.Join(target, name), os.FileMode(0o644)
		if f.executable {
			mode = 0o755
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, f.data, mode)); err != nil {
			return err
		}
	}
	return nil
}

// standIns replaces the copies of source that the search found.
func (s *search) standIns(unused bool) (replacements map[string]replacement, readable []string) {
	replacements = map[string]replacement{}
	for _, f := range s.found {
		if _, same := s.unchanged(f); same {
			continue
		}
		switch f.kind {
		case pythonStubs:
			replacements[f.path] = replacement{}
			if path.Ext(f.path) == ".pyi" {
				replacements[f.path] = single(nil)
			}
		case pythonCode:
			files, kept := s.pythonStandIn(f)
			replacements[f.path], readable = files, append(readable, kept...)
			for _, name := range s.compiledForms(f) {
				if !isNative(name) {
					replacements[name] = single(nil)
				}
			}
			for name, data := range s.trimmedMetadata(f) {
				replacements[name] = single(data)
			}
		case nodePackage:
			if !unused && !s.runsWithoutBuild(f) && s.isDependency(f) {
				readable = append(readable, f.path)
				continue
			}
			replacements[f.path] = s.contents(f.source)
			eachFile(s.fsys, f.path+"/node_modules", func(name, rest string) {
				replacements[f.path]["node_modules/"+rest] = file{read(s.fsys, name), true}
			})
		default:
			replacements[f.path] = s.contents(f.source)
		}
	}
	return replacements, readable
}

// isDependency reports whether another package that is installed depends on a Node.js package.
func (s *search) isDependency(f found) bool {
	name := packageField(s.fsys, f.path, "name").Str
	return slices.ContainsFunc(s.others, func(other string) bool {
		if path.Base(other) != "package.json" || !strings.Contains(other, "node_modules/") {
			return false
		}
		return packageField(s.fsys, path.Dir(other), "dependencies").Map()[name].Exists() ||
			packageField(s.fsys, path.Dir(other), "peerDependencies").Map()[name].Exists()
	})
}
