package pyrefactor

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"
)

func TestManifestNamesEveryOption(t *testing.T) {
	manifest, err := os.ReadFile("plugin.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var described, decoded []string
	for _, m := range regexp.MustCompile(`(?m)^ {4}(\w+):`).FindAllSubmatch(manifest, -1) {
		described = append(described, string(m[1]))
	}
	for field := range reflect.TypeFor[options]().Fields() {
		decoded = append(decoded, field.Tag.Get("json"))
	}
	if !slices.Equal(described, decoded) {
		t.Errorf("plugin.yaml has %q, the code has %q", described, decoded)
	}
}
