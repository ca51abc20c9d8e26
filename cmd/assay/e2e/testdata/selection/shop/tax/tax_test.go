package tax

import (
	"os"
	"strings"
	"testing"
)

func TestGross(t *testing.T) {
	if got := Gross(100); got != 120 {
		t.Errorf("got %d", got)
	}
}

// TestFlaky fails once, if a comment in the source names a folder to remember that by.
func TestFlaky(t *testing.T) {
	source, _ := os.ReadFile("tax.go")
	if _, folder, found := strings.Cut(string(source), "// flake "); found {
		if os.Mkdir(strings.TrimSpace(folder), 0o755) == nil {
			t.Error("by chance")
		}
	}
}
