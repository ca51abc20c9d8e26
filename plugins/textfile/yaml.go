package textfile

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 64
	// maxNodes also bounds what aliases can multiply a small file into.
	maxNodes = 2_000_000
)

// DecodeYAML fills the struct that v points to, by its json tags. What the
// text leaves out or leaves empty keeps its value. An unknown key or a value
// of the wrong type is refused with its line and the valid choices.
func DecodeYAML(text []byte, v any) error {
	dec := yaml.NewDecoder(bytes.NewReader(text))
	var doc yaml.Node
	if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return syntaxError(err)
	}
	var next yaml.Node
	if err := dec.Decode(&next); err != nil && !errors.Is(err, io.EOF) {
		return syntaxError(err)
	} else if err == nil && next.Content[0].Tag != "!!null" {
		return fmt.Errorf("line %d: a second YAML document starts here; only one is read", next.Line)
	}
	return (&decoder{}).decode(doc.Content[0], reflect.ValueOf(v).Elem(), "", 0)
}

func syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasSuffix(message, "cannot start any token") {
		message += ", such as a tab, @ or a backtick; indent with spaces, and put such a value in quotes"
	}
	return errors.New(message)
}

// decoder walks the library's nodes, because the libraries' own decoding misreads settings without an error.
// yaml.v3 and goccy/go-yaml both cut 1.5 to 1, and drop what an earlier file set in a map's entry. goccy also turns
// the version 1.10 into "1.1", and the commit 0123456 into "42798".
type decoder struct{ nodes int }

func (d *decoder) decode(n *yaml.Node, v reflect.Value, path string, depth int) error {
	d.nodes++
	if d.nodes > maxNodes || depth > maxDepth {
		return fmt.Errorf("line %d: past the limit of %d values, nested %d deep", n.Line, maxNodes, maxDepth)
	}
	if n.Kind == yaml.AliasNode {
		return d.decode(n.Alias, v, path, depth+1)
	}
	if n.Tag == "!!null" {
		return nil
	}
	wrong := func(want string) error {
		got := map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list"}[n.Kind]
		if got == "" {
			got = fmt.Sprintf("%.60q", n.Value)
		}
		if path == "" {
			path = "the file"
		}
		return fmt.Errorf("line %d: %s must be %s, not %s", n.Line, path, want, got)
	}
	isList := n.Kind == yaml.SequenceNode && v.Kind() == reflect.Slice
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok && !isList {
		if err := u.UnmarshalText([]byte(n.Value)); err != nil {
			return fmt.Errorf("line %d: %s: %w", n.Line, path, err)
		}
		return nil
	}

	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.decode(n, v.Elem(), path, depth)
	case reflect.Struct, reflect.Map:
		if n.Kind != yaml.MappingNode {
			return wrong("a mapping of keys to values")
		}
		return d.mapping(n, v, path, depth)
	case reflect.Slice:
		if n.Kind != yaml.SequenceNode {
			return wrong("a list")
		}
		v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
		for i, item := range n.Content {
			if err := d.decode(item, v.Index(i), fmt.Sprintf("%s[%d]", path, i), depth+1); err != nil {
				return err
			}
		}
	case reflect.Interface:
		return d.untyped(n, v, path, depth)
	case reflect.String:
		if n.Kind != yaml.ScalarNode {
			return wrong("text")
		}
		v.SetString(n.Value) // as written: version 1.10 is not the number 1.1
	case reflect.Bool:
		if n.Decode(v.Addr().Interface()) != nil {
			return wrong("true or false")
		}
	case reflect.Float64:
		if n.Decode(v.Addr().Interface()) != nil {
			return wrong("a number")
		}
	default:
		if n.Tag != "!!int" || n.Decode(v.Addr().Interface()) != nil {
			return wrong("a whole number")
		}
	}
	return nil
}

// untyped decodes into an any, as the values that JSON has.
func (d *decoder) untyped(n *yaml.Node, v reflect.Value, path string, depth int) error {
	var target any = new(string)
	switch {
	case n.Kind == yaml.MappingNode:
		target = new(map[string]any)
	case n.Kind == yaml.SequenceNode:
		target = new([]any)
	case n.Tag == "!!bool":
		target = new(bool)
	case (n.Tag == "!!int" || n.Tag == "!!float") && json.Valid([]byte(n.Value)):
		target = new(float64)
	}
	value := reflect.ValueOf(target).Elem()
	err := d.decode(n, value, path, depth)
	v.Set(value)
	return err
}

func (d *decoder) mapping(n *yaml.Node, v reflect.Value, path string, depth int) error {
	var fields map[string][]int
	if v.Kind() == reflect.Struct {
		fields = jsonFields(v.Type())
	} else if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	// Merged keys go first, so that the mapping's own win wherever they stand.
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Tag == "!!merge" {
			if err := d.decode(pair[1], v, path, depth+1); err != nil {
				return err
			}
		}
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == "!!merge" {
			continue
		}
		at := strings.TrimPrefix(path+"."+key.Value, ".")
		if seen[key.Value] {
			return fmt.Errorf("line %d: %s is given twice", key.Line, at)
		}
		seen[key.Value] = true

		if fields != nil {
			index, ok := fields[key.Value]
			if !ok {
				return fmt.Errorf("line %d: unknown key %q; valid here: %s", key.Line, at,
					strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
			}
			if err := d.decode(value, v.FieldByIndex(index), at, depth+1); err != nil {
				return err
			}
			continue
		}
		name := reflect.ValueOf(key.Value).Convert(v.Type().Key())
		entry := reflect.New(v.Type().Elem()).Elem()
		if old := v.MapIndex(name); old.IsValid() {
			entry.Set(old)
		}
		if err := d.decode(value, entry, at, depth+1); err != nil {
			return err
		}
		v.SetMapIndex(name, entry)
	}
	return nil
}

func jsonFields(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = f.Index
		}
	}
	return fields
}
