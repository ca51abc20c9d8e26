package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMeasureCountsAgreementsMissesAndExtras(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"python-dataset/data.json": `[{"repository": "https://example.org/demo.git", "sha1": "b1", "refactorings": [
			{"type": "Rename Method", "validation": "TP",
				"description": "Rename Method public area(r) renamed to public disc(r, unit) ` +
			`in class geo.__module__"},
			{"type": "Rename Method", "validation": "TP",
				"description": "Rename Method public a() renamed to public b() in class geo.Shape"},
			{"type": "Add Parameter", "validation": "FP",
				"description": "Add Parameter unit in method public disc(r, unit) ` +
			`from class geo.__module__"}]}]`,
		"commits/demo-b1.json": `{"parentCommitId": "a1", "filesBefore": ["lib/geo.py"],
			"filesCurrent": ["lib/geo.py"]}`,
		"commits/demo-a1/lib/geo.py": "def area(r):\n    return pi * r ** 2\n",
		"commits/demo-b1/lib/geo.py": "def disc(r, unit=1):\n    return pi * r ** 2\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := measure(t.Context(), dir, "all")
	if err != nil {
		t.Fatal(err)
	}
	for kind, want := range map[string]tally{
		"Rename Method": {labels: 2, detections: 1, agreed: 1, tasks: 1, passed: 1},
		"Add Parameter": {detections: 1},
	} {
		if got := *s.byType[kind]; got != want {
			t.Errorf("%s: %+v, want %+v", kind, got, want)
		}
	}
	if s, err = measure(t.Context(), dir, "held-out"); err != nil || s.commits != 0 {
		t.Errorf("held-out part: %+v, %v; want no commits", s, err)
	}
}

func TestLabelsAreReadByTheirSentence(t *testing.T) {
	const sentence = "Rename Method public a() to public b() in class geo.Shape"
	kind := kindOf("Add Parameter", sentence)
	if got, want := parseLabel(kind,
		sentence), (fact{kind: "Rename Method", from: "a", to: "b", toScope: "geo.Shape"}); got != want {
		t.Errorf("label = %+v, want %+v", got, want)
	}
}
