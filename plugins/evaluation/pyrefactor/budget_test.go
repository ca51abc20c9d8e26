package pyrefactor_test

import (
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"assay/plugins/evaluation/pyrefactor"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

const (
	oldPrice = "def price(items):\n    return sum(items) * 2\n"
	// Its name sorts after the padding's, so it is reached with the budget spent.
	lastCaller = "web.py"
)

var renamePrice = sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "price", "newName": "cost"}

// padded adds files that mention the target, take no time to parse, and leave no byte of a tree's budget.
func padded(tree files) files {
	tree = maps.Clone(tree)
	room := project.MaxParsedBytes - len(tree["shop.py"])
	for i := 0; room > 0; i++ {
		size := min(room, lang.MaxBytes)
		tree[fmt.Sprintf("pad/p%02d.py", i)] = "# price" + strings.Repeat(" ", size-len("# price"))
		room -= size
	}
	return tree
}

func TestASpentBudgetHidesNoStaleReference(t *testing.T) {
	slow.Test(t)
	base := files{"shop.py": oldPrice, lastCaller: "from shop import price\nprice([1])\n"}
	renamed := shop(edit(oldPrice, "price", "cost"))
	expect(t, request(t, base, renamed, renamePrice), "stale_reference")
	expect(t, request(t, base, padded(renamed), renamePrice), "limit_exceeded")

	// When the baseline alone spends it, the task is at fault, and can be narrowed.
	req := request(t, padded(base), renamed, renamePrice)
	if _, err := pyrefactor.Run(t.Context(), req, io.Discard); err == nil ||
		!strings.Contains(err.Error(), "ignoreReferences") {
		t.Errorf("a baseline past the budget: %v", err)
	}
	req.Options = maps.Clone(renamePrice)
	req.Options["ignoreReferences"] = []any{"pad/*"}
	expect(t, req, "stale_reference")
}

func TestAFileThatWasNotSearchedIsNamed(t *testing.T) {
	base := files{"shop.py": oldPrice, "table.py": strings.Repeat("#", lang.MaxBytes+1), "legacy.py": "def price(:\n"}
	v := expect(t, request(t, base, shop(edit(oldPrice, "price", "cost")), renamePrice), passes)
	if got := fmt.Sprint(v.Outputs["skippedFiles"]); !strings.Contains(got, "table.py") ||
		!strings.Contains(got, "legacy.py") {
		t.Errorf("skippedFiles = %s", got)
	}
}
