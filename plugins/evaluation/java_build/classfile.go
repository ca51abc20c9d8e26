package javabuild

import (
	"bytes"
	"encoding/binary"
)

// failingClass returns the class file of a test that throws. It is marked for
// JUnit 4, JUnit 5 and TestNG, and named for JUnit 3: a JVM ignores the annotations
// that it does not have. Running javac instead would need each library's jar.
// The format is in chapter 4 of the Java Virtual Machine Specification.
func failingClass(internalName string) []byte {
	var pool bytes.Buffer
	var entries uint16
	constant := func(tag byte, content ...any) uint16 {
		pool.Write(pack(tag, pack(content...)))
		entries++
		return entries
	}
	text := func(s string) uint16 { return constant(1, uint16(len(s)), []byte(s)) }
	class := func(name string) uint16 { return constant(7, text(name)) }
	constructor := func(of uint16) uint16 { return constant(10, of, constant(12, text("<init>"), text("()V"))) }
	attribute := func(name string, content ...any) []byte {
		data := pack(content...)
		return pack(text(name), uint32(len(data)), data)
	}
	code := func(instructions ...any) []byte {
		const stack, locals uint16 = 2, 1
		data := pack(instructions...)
		return attribute("Code", stack, locals, uint32(len(data)), data, uint16(0), uint16(0))
	}
	const (
		public, publicClass                           uint16 = 0x01, 0x21
		loadThis, dup, ret, invokeSpecial, alloc, die byte   = 0x2a, 0x59, 0xb1, 0xb7, 0xbb, 0xbf
		java5                                         uint32 = 49
	)
	object, failure := class("java/lang/Object"), class("java/lang/AssertionError")
	marks := pack(uint16(3))
	for _, annotation := range []string{
		"Lorg/junit/Test;", "Lorg/junit/jupiter/api/Test;", "Lorg/testng/annotations/Test;",
	} {
		marks = pack(marks, text(annotation), uint16(0))
	}
	const interfaces, fields, methods, attributes uint16 = 0, 0, 2, 0
	body := pack(publicClass, class(internalName), object, interfaces, fields, methods,
		public, text("<init>"), text("()V"), uint16(1), code(loadThis, invokeSpecial, constructor(object), ret),
		public, text("testValue"), text("()V"), uint16(2), code(alloc, failure, dup, invokeSpecial,
			constructor(failure), die),
		attribute("RuntimeVisibleAnnotations", marks), attributes)
	return pack(uint32(0xcafebabe), java5, entries+1, pool.Bytes(), body)
}

func pack(values ...any) (data []byte) {
	for _, v := range values {
		data, _ = binary.Append(data, binary.BigEndian, v) // each has a fixed size
	}
	return data
}
