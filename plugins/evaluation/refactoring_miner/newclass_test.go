package refactoringminer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/sdk"
)

func TestAnExtractionIntoANewClassIsPerformed(t *testing.T) {
	t.Parallel()
	const sum = "int sum = 0;\nfor (int c : cents) { sum += c; }\nif (sum > 100) { sum -= 5; }\n"
	cart := func(code string) string {
		return "package shop;\nclass Shop {\nint total(int[] cents) {\n" + code + "return sum * 2;\n}\n}\n"
	}
	const call = "int sum = new Adder().add(cents);\n"
	const adder = "package shop; class Adder { int add(int[] cents) {\n" + sum + "return sum; } }"
	const file = "src/main/java/shop/Adder.java"
	for name, c := range map[string]struct {
		after files
		want  bool
	}{
		"in its own file": {files{shop: cart(call), file: adder}, true},
		"a copy":          {files{shop: cart("new Adder().add(cents);\n" + sum), file: adder}, false},
	} {
		v := evaluate(t, request(t, files{shop: cart(sum)}, c.after,
			sdk.Options{"type": lang.ExtractAndMoveMethod, "class": "shop.Shop", "method": "total"}))
		require.Equal(t, c.want, v.Passed, "%s: %s", name, v.Message)
		require.Equal(t, false, v.Outputs["typeDetected"], "%s: the published rule keeps the first run's word", name)
	}
}
