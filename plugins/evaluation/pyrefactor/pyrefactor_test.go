package pyrefactor_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/plugins/evaluation/pyrefactor"
	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestBadTasksAreErrors(t *testing.T) {
	for want, options := range map[string]sdk.Options{
		"use one of":          onPrice("Polish Method", nil),
		"unknown field":       onPrice("Extract Method", sdk.Options{"colour": "red"}),
		"needs the option":    onPrice("Rename Method", nil),
		"does not take":       onPrice("Extract Method", sdk.Options{"caller": "x"}),
		"not a clean path":    onPrice("Extract Method", sdk.Options{"file": "../shop.py"}),
		"in the baseline: ":   onPrice("Extract Method", sdk.Options{"file": "gone.py"}),
		"has no function":     onPrice("Extract Method", sdk.Options{"target": "gone"}),
		"has no class":        onPrice("Extract Class", nil),
		"not a run of":        onPrice("Extract Method", sdk.Options{"code": "launch()"}),
		"only moves values":   onPrice("Extract Method", sdk.Options{"code": "return total, tax"}),
		"nothing calls":       onPrice("Inline Method", nil),
		"already defines":     onPrice("Rename Method", sdk.Options{"newName": "receipt"}),
		"already is":          onPrice("Move Method", sdk.Options{"newFile": "shop.py"}),
		"has no parameter":    onPrice("Remove Parameter", sdk.Options{"name": "gone"}),
		"a plain Python name": onPrice("Rename Method", sdk.Options{"newName": "a.b"}),
	} {
		_, err := pyrefactor.Run(t.Context(), request(t, shop(pricingHelper+invoice), nil, options), io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: error = %v, want %q", options, err, want)
		}
	}
}

func TestCancellationIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pyrefactor.Run(ctx, request(t, shop(invoice), nil, extractPricing), io.Discard); !errors.Is(err,
		context.Canceled) {
		t.Errorf("error = %v, want cancellation", err)
	}
}

func TestDetectionsListWhatElseHappened(t *testing.T) {
	base := files{"shop.py": invoice, "desk.py": till}
	patch := files{
		"shop.py": pricingHelper + edit(invoice, pricing, pricingCall, "receipt(items)", "slip(items, width=0)"),
		"desk.py": edit(till, "Till", "Desk", "coins", "money"),
	}
	var got []string
	detections, _ := expect(t, request(t, base, patch, extractPricing), passes).
		Outputs["detections"].([]lang.Refactoring)
	for _, d := range detections {
		got = append(got, d.Type+" "+d.From.Name+">"+d.To.Name)
	}
	slices.Sort(got)
	want := []string{
		"Add Parameter receipt>slip", "Extract Method invoice>price", "Rename Class Till>Desk",
		"Rename Method receipt>slip", "Rename Parameter Till.state>Desk.state",
	}
	if !slices.Equal(got, want) {
		t.Errorf("detections = %q, want %q", got, want)
	}
}

func TestLinkOutOfTheTreeIsNotFollowed(t *testing.T) {
	outside := write(t, shop(pricingHelper+edit(invoice, pricing, pricingCall)))
	req := request(t, shop(invoice), shop(""), extractPricing)
	if err := os.Symlink(filepath.Join(outside, "shop.py"), filepath.Join(req.Workspace, "shop.py")); err != nil {
		t.Fatal(err)
	}
	expect(t, req, "unreadable_file")
}

func numbered(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestHugeInputIsJudged(t *testing.T) {
	slow.Test(t)
	// Just past the limits on depth and detections, and far from the one on a parse's time.
	const n = syntax.MaxDepth + 100
	right := pricingHelper + edit(invoice, pricing, pricingCall)
	base := shop(invoice + numbered(n, "def old%d(a):\n    return f%[1]d(a)\n"))
	for _, a := range []attempt{
		{"file too large", shop(right + strings.Repeat("#", lang.MaxBytes)), "limit_exceeded"},
		{"brackets", shop(right + "x = " + strings.Repeat("(", 100*n)), "limit_exceeded"},
		{"operator chain", shop(right + "x = 1" + strings.Repeat("+1", n) + "\n"), "limit_exceeded"},
		{"long name", shop(right + strings.Repeat("x", n) + "\n"), "limit_exceeded"},
		{"comments", shop(right + "if x:\n    y\n" + strings.Repeat("    # note\n", 10*n) + "z\n"), passes},
		{"one name bound often", shop(right + strings.Repeat("x = f(x)\n", 2*n)), passes},
		{"all functions replaced", shop(right + numbered(n, "def new%d(a):\n    return g%[1]d(a)\n")), passes},
		{
			"cyclic aliases and bases",
			shop(right + "a = b\nb = a\nclass A(B): pass\nclass B(A): pass\na.x(A().y)\n"), passes,
		},
		{"helpers that share a large one", shop(edit(invoice, pricing, numbered(n, "    h%d()\n")) +
			numbered(n, "def h%d():\n    big()\n") + "def big():\n" + numbered(n, "    g%d()\n")), "body_changed"},
	} {
		t.Run(a.name, func(t *testing.T) {
			before := shop(invoice)
			if a.name == "all functions replaced" {
				before = base
			}
			expect(t, request(t, before, a.patch, extractPricing), a.reason)
		})
	}
}
