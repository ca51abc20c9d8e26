package plugins

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"assay/plugins/sdk"
)

// CheckOptionTypes refuses options that a metric cannot read. A shipped metric
// knows its types. A drop-in's are in its manifest, or else are those of examples:
// options that are known to be right.
func (p *Plugin) CheckOptionTypes(options sdk.Options, examples []sdk.Options) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](p.CheckOptions(options)); ok {
		return fmt.Errorf("option %s has a JSON %s where it needs %s", wrong.Field, wrong.Value, typeName(wrong.Type))
	} else if p.optionCheck() != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if declared, ok := p.Metric.OptionTypes[name]; ok {
			if err := checkDeclaredType(options[name], declared); err != nil {
				return fmt.Errorf("option %s %w", name, err)
			}
			continue
		}
		var known []string
		for _, example := range examples {
			if kind := valueKind(example[name]); kind != "" && !slices.Contains(known, kind) {
				known = append(known, kind)
			}
		}
		if kind := valueKind(options[name]); kind != "" && known != nil && !slices.Contains(known, kind) {
			return fmt.Errorf("option %s is %s where the benchmark has %s", name, kind, known[0])
		}
	}
	return nil
}

var declaredTypes = map[string]any{
	"string": "", "integer": 0, "number": 0.0, "boolean": false, "array": []any{}, "object": map[string]any{},
}

// checkDeclarations finds a misspelt option or type in a metric's optionTypes.
func checkDeclarations(m *sdk.Metric) error {
	for _, name := range slices.Sorted(maps.Keys(m.OptionTypes)) {
		if _, ok := m.Options[name]; !ok {
			return fmt.Errorf("metric.optionTypes: there is no option %q; valid: %s", name, keys(m.Options))
		} else if _, ok := declaredTypes[m.OptionTypes[name]]; !ok {
			return fmt.Errorf("metric.optionTypes: %s has the type %q; valid: %s", name, m.OptionTypes[name],
				keys(declaredTypes))
		}
	}
	return nil
}

func checkDeclaredType(value any, declared string) error {
	data, err := json.Marshal(value)
	want := reflect.TypeOf(declaredTypes[declared])
	if err != nil || json.Unmarshal(data, reflect.New(want).Interface()) != nil {
		return fmt.Errorf("is %s where it needs %s", valueKind(value), typeName(want))
	}
	return nil
}

// CheckOptions refuses all the options of a stage, merged, if a shipped metric would on any tree.
func (p *Plugin) CheckOptions(options sdk.Options) error {
	if check := p.optionCheck(); check != nil {
		return check(options)
	}
	return nil
}

func (p *Plugin) optionCheck() func(sdk.Options) error {
	if !p.Builtin {
		return nil
	}
	return optionChecks[p.Name()]
}

// valueKind names a value's type in JSON, and is "" for null, which unsets an option.
func valueKind(value any) string {
	var plain any
	if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, &plain) != nil || plain == nil {
		return ""
	}
	return typeName(reflect.TypeOf(plain))
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Pointer:
		return typeName(t.Elem())
	}
	return "a whole number"
}
