package compiled

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
)

// The flags that matter here, from chapter 4 of the Java Virtual Machine Specification.
const (
	accPublic     = 0x0001
	accPrivate    = 0x0002
	accProtected  = 0x0004
	accStatic     = 0x0008
	accFinal      = 0x0010
	accInterface  = 0x0200
	accAbstract   = 0x0400
	accSynthetic  = 0x1000
	accAnnotation = 0x2000
	accEnum       = 0x4000
)

// class is what a class file shows to the compiler of another file.
type class struct {
	// file is its path in the project, name is as in a/b/C$D, and source the base name of its source.
	file, name, source string
	flags              int
	supertypes         []string
	// header is the rest of its declaration, and deprecated is a part of it that only those who name it see.
	header     string
	deprecated bool
	// local is true if no other file can name it.
	local   bool
	members map[member]bool
	sum     uint32
}

// member is a field or a method. detail has its types, what it throws and its constant value.
type member struct {
	name, detail     string
	flags            int
	method, constant bool
}

func (c *class) simpleName() string { return c.name[strings.LastIndexAny(c.name, "/$")+1:] }

// reader gives zeros once it has passed the end.
type reader struct {
	data  []byte
	short bool
}

func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.short, r.data = true, nil
		return make([]byte, min(n, 8))
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) u2() int { return int(binary.BigEndian.Uint16(r.take(2))) }

// pool has the text of each constant. One that refers to a text has that text.
type pool []string

func (p pool) next(r *reader) string {
	if i := r.u2(); i < len(p) {
		return p[i]
	}
	return ""
}

func (p pool) list(r *reader) (all []string) {
	for range r.u2() {
		all = append(all, p.next(r))
	}
	return all
}

func (p pool) attributes(r *reader, each func(name string, content *reader)) {
	for range r.u2() {
		each(p.next(r), &reader{data: r.take(int(binary.BigEndian.Uint32(r.take(4))))})
	}
}

func readPool(r *reader) pool {
	p, refers := make(pool, r.u2()), map[int]int{}
	for i := 1; i < len(p); i++ {
		switch tag := r.take(1)[0]; tag {
		case 1:
			p[i] = string(r.take(r.u2()))
		case 7, 8, 16, 19, 20:
			refers[i] = r.u2()
		case 15:
			r.take(3)
		case 5, 6:
			p[i] = string(r.take(8))
			i++
		default:
			p[i] = string(r.take(4))
		}
	}
	for from, to := range refers {
		if to < len(p) {
			p[from] = p[to]
		}
	}
	return p
}

func parseClass(file string, data []byte) (*class, error) {
	r := &reader{data: data}
	magic := binary.BigEndian.Uint32(r.take(8))
	p := readPool(r)
	c := &class{file: file, flags: r.u2(), members: map[member]bool{}, sum: crc32.ChecksumIEEE(data)}
	c.name = p.next(r)
	c.supertypes = append([]string{p.next(r)}, p.list(r)...)
	for _, method := range []bool{false, true} {
		for range r.u2() {
			m := member{flags: r.u2(), name: p.next(r), detail: p.next(r), method: method}
			p.attributes(r, func(name string, content *reader) {
				switch name {
				case "ConstantValue", "Signature":
					m.detail += fmt.Sprintf(" %q", p.next(content))
					m.constant = m.constant || name == "ConstantValue"
				case "Exceptions":
					m.detail += fmt.Sprint(p.list(content))
				case "Deprecated":
					m.detail += name
				}
			})
			// A private field still hides an inherited one.
			if m.flags&accSynthetic == 0 && m.name != "<clinit>" && (!method || m.flags&accPrivate == 0) {
				c.members[m] = true
			}
		}
	}
	p.attributes(r, func(name string, content *reader) { c.readAttribute(p, name, content) })
	if r.short || magic != 0xcafebabe {
		return nil, errors.New(file + " is not a class file")
	}
	c.local = c.local || c.flags&accSynthetic != 0
	return c, nil
}

func (c *class) readAttribute(p pool, name string, content *reader) {
	switch name {
	case "SourceFile":
		c.source = p.next(content)
	case "Signature":
		c.header += p.next(content)
	case "PermittedSubclasses":
		c.header += fmt.Sprint(p.list(content))
	case "Record":
		for range content.u2() {
			c.header += " " + p.next(content) + p.next(content)
			p.attributes(content, func(string, *reader) {})
		}
	case "Deprecated":
		c.deprecated = true
	case "EnclosingMethod":
		c.local = true
	case "InnerClasses":
		for range content.u2() {
			inner, _, flags := p.next(content), content.take(4), content.u2()
			if inner == c.name {
				c.flags = flags
			}
		}
	}
}
