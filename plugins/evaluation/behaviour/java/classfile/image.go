package classfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path"
)

// image is the file lib/modules, in which a JDK has kept its classes since Java 9. It has a header, two
// tables of one length, the attributes of each resource, their strings, and then the resources.
type image struct {
	file io.ReaderAt
	// start is where the resources do.
	start   int
	texts   []byte
	folders map[string][]resource
}

// resource has the values of its attributes. That of a name is its place among the strings.
type resource [8]int

// The attributes of a resource.
const (
	imageFolder = iota + 2
	imageBase
	imageExtension
	imageOffset
	imageCompressedSize
	imageSize
)

// openImage returns nil for what is no image.
func (l *Library) openImage(name string) *image {
	const imageMagic, maxIndex = 0xcafedada, 64 << 20
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	l.closers = append(l.closers, file)
	var header struct{ Magic, Version, Flags, Resources, Length, Attributes, Strings uint32 }
	if binary.Read(file, binary.NativeEndian, &header) != nil || header.Magic != imageMagic {
		return nil
	}
	table := 4 * int(header.Length)
	size := 2*table + int(header.Attributes) + int(header.Strings)
	index := make([]byte, min(size, maxIndex))
	if n, _ := io.ReadFull(file, index); n < size {
		return nil
	}
	offsets, attributes, texts := index[table:2*table], index[2*table:], index[size-int(header.Strings):]
	img := &image{file: file, start: binary.Size(header) + size, texts: texts, folders: map[string][]resource{}}
	folders := map[int][]resource{}
	for failed := new(bool); len(offsets) > 0; offsets = offsets[4:] {
		r := reader{attributes, failed}
		r.take(int(binary.NativeEndian.Uint32(offsets)))
		var values resource
		// A byte has the attribute above three bits for the length of its value.
		for head := r.unsigned(1); head>>3 != 0; head = r.unsigned(1) {
			values[head>>3%len(values)] = r.unsigned(head&7 + 1)
		}
		folders[values[imageFolder]] = append(folders[values[imageFolder]], values)
	}
	for folder, resources := range folders {
		img.folders[img.text(folder)] = resources
	}
	return img
}

func (img *image) text(at int) string {
	found, _, _ := bytes.Cut(img.texts[min(max(at, 0), len(img.texts)):], []byte{0})
	return string(found)
}

// read returns nothing for a class that is not there, or is compressed.
func (img *image) read(name string) []byte {
	if img == nil {
		return nil
	}
	for _, r := range img.folders[path.Dir(name)] {
		if img.text(r[imageBase]) == path.Base(name) && img.text(r[imageExtension]) == "class" &&
			r[imageCompressedSize] == 0 {
			content := io.NewSectionReader(
				img.file,
				int64(img.start+r[imageOffset]),
				int64(min(r[imageSize], maxBytes)),
			)
			data, _ := io.ReadAll(content) // Parse refuses a part.
			return data
		}
	}
	return nil
}
