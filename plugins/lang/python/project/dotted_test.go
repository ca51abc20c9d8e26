package project_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/python"
	"assay/plugins/lang/python/project"
)

func TestFindEndsWhereANameIsDeclared(t *testing.T) {
	files := fstest.MapFS{"src/shop/left/data.txt": {}}
	for name, text := range map[string]string{
		"__init__": "from .a import *\nfrom .b import *\nfrom .tax import tax\nfrom .helpers import fake\n" +
			"if TYPE_CHECKING:\n  from .b import Base as Hidden\n",
		"a":       "from shop import *\nimport os.path\n",
		"b":       "class Base:\n  def __init__(self): self.size = 1\nclass Box(Base[int]): pass\nAlias = Box\n",
		"tax":     "def tax(): pass\n",
		"helpers": "def fake(): pass\n",
	} {
		files["src/shop/"+name+".py"] = &fstest.MapFile{Data: []byte(text)}
	}
	source := lang.NewTree(t.Context(), files, func(string) lang.Language { return python.Language{} })
	source.Roots = []string{"src"}
	tree := project.AsWritten(source, map[string]bool{"src/shop/helpers.py": true})

	for name, want := range map[string]string{
		"shop.Box.size": "src/shop/b.py:Base.size", "shop.Alias": "src/shop/b.py:Alias",
		"shop.tax":      "src/shop/tax.py:tax",
		"shop.a.os.sep": "os.sep", "shop.fake": "shop.helpers.fake", "json.dumps": "json.dumps",
		"shop.Hidden": "", "shop.left": "", "shop..b": "", "shop.absent": "",
	} {
		found := tree.Find(name)
		if found.Def != nil {
			found.Name = found.Def.Path + ":" + found.Def.Qual
		}
		require.Equal(t, want, found.Name, name)
	}
}
