package classfile

import (
	"errors"
	"fmt"
	"strconv"
)

// ErrMalformed is the error for bytes that are no class file.
var ErrMalformed = errors.New("malformed class file")

// reader gives zeros once it has failed, so that its users need check only at the end.
type reader struct {
	data   []byte
	failed *bool
}

func (r *reader) take(n int) []byte {
	if n < 0 || n > len(r.data) {
		*r.failed, r.data = true, nil
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) unsigned(size int) (n int) {
	for _, b := range r.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

func (r *reader) signed(size int) int {
	spare := 64 - 8*size
	return r.unsigned(size) << spare >> spare
}

// part reads a length, and returns a reader of that many bytes.
func (r *reader) part() *reader { return &reader{r.take(r.unsigned(4)), r.failed} }

// each reads a count of some size, and calls read that many times.
func (r *reader) each(size int, read func()) {
	for n := r.unsigned(size); n > 0 && !*r.failed; n-- {
		read()
	}
}

// The tags of the constant pool.
const (
	tagText       = 1
	tagInt        = 3
	tagFloat      = 4
	tagLong       = 5
	tagDouble     = 6
	tagClass      = 7
	tagString     = 8
	tagField      = 9
	tagMethod     = 10
	tagInterface  = 11
	tagNameType   = 12
	tagHandle     = 15
	tagMethodType = 16
	tagDynamic    = 17
	tagCallSite   = 18
	tagModule     = 19
	tagPackage    = 20
)

type entry struct {
	tag, first, second int
	text               string
}

type pool struct {
	entries []entry
	// bootstraps has, for each, the index of its method's handle and then those of its arguments.
	bootstraps [][]int
	failed     *bool
	// nested counts the constants that were read inside others, which may form a cycle.
	nested int
}

const maxNested = 1 << 12

func readPool(r *reader) *pool {
	p := &pool{entries: make([]entry, r.unsigned(2)), failed: r.failed}
	for i := 1; i < len(p.entries) && !*r.failed; i++ {
		e := &p.entries[i]
		switch e.tag = r.unsigned(1); e.tag {
		case tagText:
			e.text = string(r.take(r.unsigned(2)))
		case tagInt, tagFloat:
			e.first = r.signed(4)
		case tagLong, tagDouble:
			e.first = r.signed(8)
			i++
		case tagClass, tagString, tagMethodType, tagModule, tagPackage:
			e.first = r.unsigned(2)
		case tagField, tagMethod, tagInterface, tagNameType, tagDynamic, tagCallSite:
			e.first, e.second = r.unsigned(2), r.unsigned(2)
		case tagHandle:
			e.first, e.second = r.unsigned(1), r.unsigned(2)
		default:
			*r.failed = true
		}
	}
	return p
}

func (p *pool) at(i int) entry {
	if i >= len(p.entries) {
		*p.failed = true
		return entry{}
	}
	return p.entries[i]
}

func (p *pool) text(i int) string  { return p.at(i).text }
func (p *pool) class(i int) string { return p.text(p.at(i).first) }

func (p *pool) nameAndType(i int) (name, descriptor string) {
	return p.text(p.at(i).first), p.text(p.at(i).second)
}

func (p *pool) ref(i int) Ref {
	name, descriptor := p.nameAndType(p.at(i).second)
	return Ref{p.class(p.at(i).first), name, descriptor}
}

func (p *pool) constant(i int) string {
	switch e := p.at(i); e.tag {
	case tagInt, tagFloat, tagLong, tagDouble:
		return string("IFJD"[e.tag-tagInt]) + strconv.Itoa(e.first)
	case tagText:
		return "S" + e.text
	case tagString:
		return "S" + p.text(e.first)
	case tagClass:
		return "C" + p.text(e.first)
	case tagMethodType:
		return "T" + p.text(e.first)
	case tagHandle:
		return fmt.Sprint("H", e.first, p.ref(e.second))
	case tagDynamic:
		if p.nested++; p.nested < maxNested {
			ref, site := p.site(i)
			return fmt.Sprint("Y", ref, site.Bootstrap, site.Arguments)
		}
	}
	*p.failed = true
	return Null
}

// site reads a constant or a call that a bootstrap method makes.
func (p *pool) site(i int) (Ref, *Site) {
	e, site := p.at(i), &Site{}
	if e.first >= len(p.bootstraps) {
		*p.failed = true
		return Ref{}, site
	}
	site.Bootstrap = p.ref(p.at(p.bootstraps[e.first][0]).second)
	for _, argument := range p.bootstraps[e.first][1:] {
		if handle := p.at(argument); handle.tag == tagHandle && site.Bootstrap.Class == lambdaFactory {
			site.Body = &Instruction{Op: handleOps[handle.first], Ref: p.ref(handle.second)}
		} else {
			site.Arguments = append(site.Arguments, p.constant(argument))
		}
	}
	name, descriptor := p.nameAndType(e.second)
	return Ref{Name: name, Descriptor: descriptor}, site
}

const lambdaFactory = "java/lang/invoke/LambdaMetafactory"

var handleOps = map[int]Op{5: InvokeVirtual, 6: InvokeStatic, 7: InvokeSpecial, 8: InvokeSpecial, 9: InvokeVirtual}
