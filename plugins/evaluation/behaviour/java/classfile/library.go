package classfile

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxBytes is the size of the largest class file that is read.
const maxBytes = 16 << 20

// Library finds classes by name in folders, jars and JDKs. Each is opened when it is first needed.
type Library struct {
	places  map[string]fs.FS
	images  map[string]*image
	closers []io.Closer
}

// NewLibrary returns one that must be closed.
func NewLibrary() *Library { return &Library{places: map[string]fs.FS{}, images: map[string]*image{}} }

// Close closes all that was opened.
func (l *Library) Close() {
	for _, c := range l.closers {
		c.Close()
	}
}

// Find returns the first class of a name in a JDK or on a class path. It is nil if none can be read.
func (l *Library) Find(name, jdk string, classPath []string) *Class {
	if jdk != "" {
		if _, tried := l.images[jdk]; !tried {
			l.images[jdk] = l.openImage(filepath.Join(jdk, "lib", "modules"))
		}
		if c, err := Parse(l.images[jdk].read(name)); err == nil {
			return c
		}
		// Before Java 9 its classes were in a jar.
		classPath = append(
			[]string{filepath.Join(jdk, "jre", "lib", "rt.jar"), filepath.Join(jdk, "lib", "rt.jar")},
			classPath...)
	}
	for _, place := range classPath {
		if files := l.open(place); files != nil {
			if c, err := read(files, name+".class"); err == nil && c.Name == name {
				return c
			}
		}
	}
	return nil
}

func (l *Library) open(place string) fs.FS {
	if _, tried := l.places[place]; !tried {
		l.places[place] = nil
		if info, err := os.Stat(place); err == nil && info.IsDir() {
			l.places[place] = os.DirFS(place)
		} else if jar, err := zip.OpenReader(place); err == nil {
			l.places[place], l.closers = jar, append(l.closers, jar)
		}
	}
	return l.places[place]
}

// ReadFile parses the class file at a path.
func ReadFile(path string) (*Class, error) {
	return read(os.DirFS(filepath.Dir(path)), filepath.Base(path))
}

func read(files fs.FS, name string) (*Class, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes))
	if err != nil {
		return nil, err
	}
	return Parse(data)
}
