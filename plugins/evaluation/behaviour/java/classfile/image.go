package classfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
)

// image is the file lib/modules, in which a JDK has kept its classes since Java 9. It has a header, two
// tables of one length, the attributes of each resource, their strings, and then the resources.
type image struct {
	classes map[string]*io.SectionReader
}

// The attributes of a resource.
const (
	imageFolder = iota + 2
	imageBase
	imageExtension
	imageOffset
	imageCompressedSize
	imageSize
)

// openImage returns nil for what is no image. Compressed resources are left out.
func (l *Library) openImage(path string) *image {
	const imageMagic, maxIndex = 0xcafedada, 64 << 20
	file, err := os.Open(path)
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
	text := func(at int) string {
		found, _, _ := bytes.Cut(texts[min(max(at, 0), len(texts)):], []byte{0})
		return string(found)
	}
	img := &image{classes: map[string]*io.SectionReader{}}
	for ; len(offsets) > 0; offsets = offsets[4:] {
		r := &reader{attributes, new(bool)}
		r.take(int(binary.NativeEndian.Uint32(offsets)))
		var values [32]int
		// A byte has the attribute above three bits for the length of its value.
		for head := r.unsigned(1); head>>3 != 0; head = r.unsigned(1) {
			values[head>>3] = r.unsigned(head&7 + 1)
		}
		if text(values[imageExtension]) == "class" && values[imageCompressedSize] == 0 {
			img.classes[text(values[imageFolder])+"/"+text(values[imageBase])] = io.NewSectionReader(
				file, int64(binary.Size(header)+size+values[imageOffset]), int64(min(values[imageSize], maxBytes)))
		}
	}
	return img
}

// read returns nothing for a class that is not there.
func (img *image) read(name string) []byte {
	if img == nil || img.classes[name] == nil {
		return nil
	}
	section := img.classes[name]
	data, _ := io.ReadAll(io.NewSectionReader(section, 0, section.Size())) // Parse refuses a part.
	return data
}
