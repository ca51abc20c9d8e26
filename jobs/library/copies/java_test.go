package copies

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAClassIsIndexedHoweverItsSourceWasSaved(t *testing.T) {
	for _, source := range []string{"package shop;\nclass Cart {}\n", "\ufeffpackage shop;\r\nclass Cart {}\r\n"} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Cart.java"), []byte(source), 0o644))
		p, err := Read("shop", dir)
		require.NoError(t, err)
		require.Equal(t, map[string][]string{"shop/Cart": {"Cart.java"}}, p.classes)
	}
}

func TestWhichTextsNameAClassOfACopy(t *testing.T) {
	r := relocation{packages: []string{"org/shop/"}}
	for _, text := range []string{
		"org/shop/Cart", "org.shop.Cart", "(IJLorg/shop/Cart;)V", "META-INF/services/org.shop.Cart",
	} {
		require.Equal(t, []reference{{class: "org/shop/Cart"}}, r.namedIn(text), text)
	}
	for _, text := range []string{"shaded/org/shop/Cart", "shaded.org.shop.Cart", "Lshaded/org/shop/Cart;"} {
		require.Empty(t, r.namedIn(text), text)
	}
}
