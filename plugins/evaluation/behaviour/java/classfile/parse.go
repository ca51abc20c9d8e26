package classfile

import (
	"fmt"
	"strings"
)

const (
	magic = 0xcafebabe
	// superFlag is set on every class of today's compilers, and says nothing of the source.
	superFlag Access = 0x20
	// maxAnnotationDepth bounds annotations and arrays inside annotations.
	maxAnnotationDepth = 64
)

// Parse reads a class file. Its only error is [ErrMalformed].
func Parse(data []byte) (*Class, error) {
	r := &reader{data, new(bool)}
	if r.unsigned(4) != magic {
		return nil, ErrMalformed
	}
	r.take(4) // The version.
	p := readPool(r)
	c := &Class{Access: Access(r.unsigned(2)) &^ superFlag, Name: p.class(r.unsigned(2)), Super: p.class(r.unsigned(2))}
	r.each(2, func() { c.Interfaces = append(c.Interfaces, p.class(r.unsigned(2))) })
	r.each(2, func() {
		f := &Field{}
		f.Member = p.member(r, c, "ConstantValue", func(value *reader) { f.Value = p.constant(value.unsigned(2)) })
		c.Fields = append(c.Fields, f)
	})
	// Code is read last, since it needs the bootstrap methods that follow it.
	bodies := map[*Method]*reader{}
	r.each(2, func() {
		m := &Method{}
		m.Member = p.member(r, c, "Code", func(code *reader) { bodies[m] = code })
		c.Methods = append(c.Methods, m)
	})
	r.each(2, func() { p.classAttribute(c, p.text(r.unsigned(2)), r.part()) })
	for m, code := range bodies {
		p.readCode(m, code)
	}
	if *r.failed || c.Name == "" {
		return nil, ErrMalformed
	}
	return c, nil
}

// member passes one of the member's attributes to read.
func (p *pool) member(r *reader, c *Class, attribute string, read func(*reader)) Member {
	m := Member{Class: c, Access: Access(r.unsigned(2)), Name: p.text(r.unsigned(2)), Descriptor: p.text(r.unsigned(2))}
	r.each(2, func() {
		switch name, content := p.text(r.unsigned(2)), r.part(); name {
		case attribute:
			read(content)
		case "Signature":
			m.Generics = p.text(content.unsigned(2))
		case "Exceptions":
			content.each(2, func() { m.Throws = append(m.Throws, p.class(content.unsigned(2))) })
		default:
			m.Annotations += p.annotations(name, content)
		}
	})
	return m
}

func (p *pool) classAttribute(c *Class, name string, r *reader) {
	switch name {
	case "BootstrapMethods":
		r.each(2, func() {
			indexes := []int{r.unsigned(2)}
			r.each(2, func() { indexes = append(indexes, r.unsigned(2)) })
			p.bootstraps = append(p.bootstraps, indexes)
		})
	case "InnerClasses":
		r.each(2, func() {
			inner, _, simpleName, access := p.class(r.unsigned(2)), r.take(2), r.unsigned(2), r.unsigned(2)
			if inner == c.Name {
				c.Access, c.Anonymous = Access(access)|c.Access&Synthetic, simpleName == 0
			}
		})
	case "EnclosingMethod":
		class := p.class(r.unsigned(2))
		method, descriptor := p.nameAndType(r.unsigned(2))
		c.Enclosing = Ref{class, method, descriptor}.String()
	case "Signature":
		c.Generics = p.text(r.unsigned(2))
	case "PermittedSubclasses":
		r.each(2, func() { c.Permits = append(c.Permits, p.class(r.unsigned(2))) })
	default:
		c.Annotations += p.annotations(name, r)
	}
}

// annotations writes an attribute that holds annotations, each on a line. It is empty for any other.
func (p *pool) annotations(attribute string, r *reader) string {
	var text strings.Builder
	list := func(prefix string) {
		r.each(2, func() {
			text.WriteString(prefix)
			p.annotation(r, &text, 0)
			text.WriteString("\n")
		})
	}
	switch attribute {
	case "RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations":
		list("")
	case "RuntimeVisibleParameterAnnotations", "RuntimeInvisibleParameterAnnotations":
		for i := range r.unsigned(1) {
			list(fmt.Sprint(i, " "))
		}
	case "AnnotationDefault":
		p.element(r, &text, 0)
		text.WriteString("\n")
	}
	return text.String()
}

func (p *pool) annotation(r *reader, text *strings.Builder, depth int) {
	text.WriteString(p.text(r.unsigned(2)) + "(")
	r.each(2, func() {
		text.WriteString(p.text(r.unsigned(2)) + "=")
		p.element(r, text, depth+1)
	})
	text.WriteString(")")
}

func (p *pool) element(r *reader, text *strings.Builder, depth int) {
	switch tag := r.unsigned(1); {
	case depth > maxAnnotationDepth:
		*r.failed = true
	case tag == '@':
		p.annotation(r, text, depth+1)
	case tag == '[':
		text.WriteString("[")
		r.each(2, func() { p.element(r, text, depth+1) })
		text.WriteString("]")
	case tag == 'e':
		fmt.Fprintf(text, "%s%s,", p.text(r.unsigned(2)), p.text(r.unsigned(2)))
	default:
		fmt.Fprintf(text, "%q,", p.constant(r.unsigned(2)))
	}
}
