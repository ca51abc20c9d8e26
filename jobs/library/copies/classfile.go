package copies

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// The access flags that matter for linking (JVM specification, chapter 4).
const (
	accPublic    = 0x1
	accPrivate   = 0x2
	accProtected = 0x4
	accStatic    = 0x8
	accFinal     = 0x10
	accInterface = 0x200
	accAbstract  = 0x400
)

// class is what a class file declares and uses.
type class struct {
	data   []byte
	name   string
	access int
	// supers are the superclass and the interfaces.
	supers []string
	// members has the flags of each field and method, by its name and descriptor.
	members map[string]int
	uses    []reference
	// texts are the constant pool's strings, and offsets says where in data each starts.
	texts   []string
	offsets []int
}

// reference is a use of a class or, if member is set, of one of its fields or methods.
type reference struct{ class, member string }

// cursor reads big-endian numbers, and zeros past the end.
type cursor struct {
	data []byte
	at   int
}

func (c *cursor) take(n int) []byte {
	start := min(c.at, len(c.data))
	c.at += n
	return c.data[start:min(c.at, len(c.data))]
}

func (c *cursor) number(size int) (n int) {
	for _, b := range c.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

// constant is an entry of the pool: a text, or up to two indexes of others.
type constant struct {
	tag, first, second int
	text               string
}

func parseClass(data []byte) (*class, bool) {
	in, c := &cursor{data: data}, &class{data: data, members: map[string]int{}}
	if in.number(4) != 0xCAFEBABE {
		return nil, false
	}
	in.take(4) // its version
	pool := map[int]constant{}
	for i, count := 1, in.number(2); i < count; i++ {
		k := constant{tag: in.number(1)}
		switch k.tag {
		case 1: // Utf8
			size := in.number(2)
			c.offsets, k.text = append(c.offsets, in.at), string(in.take(size))
			c.texts = append(c.texts, k.text)
		case 7, 8, 16, 19, 20: // Class, String, MethodType, Module, Package
			k.first = in.number(2)
		case 3, 4, 9, 10, 11, 12, 17, 18: // numbers, members, NameAndType and dynamic constants
			k.first, k.second = in.number(2), in.number(2)
		case 5, 6: // Long and Double, which take two places
			in.take(8)
			i++
		case 15: // MethodHandle
			in.take(3)
		default:
			return nil, false
		}
		pool[i] = k
	}
	className := func(i int) string { return pool[pool[i].first].text }
	for _, k := range pool {
		if k.tag >= 9 && k.tag <= 11 {
			c.uses = append(c.uses, reference{
				className(k.first), pool[pool[k.second].first].text + ":" + pool[pool[k.second].second].text,
			})
		}
	}
	c.access, c.name = in.number(2), className(in.number(2))
	c.supers = []string{className(in.number(2))}
	for range in.number(2) {
		c.supers = append(c.supers, className(in.number(2)))
	}
	for range 2 { // fields, then methods
		for range in.number(2) {
			flags, name, descriptor := in.number(2), in.number(2), in.number(2)
			c.members[pool[name].text+":"+pool[descriptor].text] = flags
			for range in.number(2) {
				in.take(2)
				in.take(in.number(4))
			}
		}
	}
	return c, in.at <= len(data)
}

// renamed returns the class file with the replacements made in all its strings.
func (c *class) renamed(names *strings.Replacer) []byte {
	var out bytes.Buffer
	done := 0
	for i, text := range c.texts {
		if next := names.Replace(text); next != text && len(next) <= 0xFFFF {
			out.Write(c.data[done : c.offsets[i]-2])
			out.Write(binary.BigEndian.AppendUint16(nil, uint16(len(next))))
			out.WriteString(next)
			done = c.offsets[i] + len(text)
		}
	}
	return append(out.Bytes(), c.data[done:]...)
}
