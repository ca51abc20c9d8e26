package doctest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang/python/doctest"
)

func TestExamples(t *testing.T) {
	const text = "Prose.\r\n\t>>> f(1,\r\n\t...   2)  # doctest: +SKIP, -ELLIPSIS\r\n\t3\r\n\t  4\r\n \r\nMore.\r\n" +
		">>> # nothing\n>>> g()"
	found := doctest.Examples(text)
	require.Equal(t, []doctest.Example{
		{Source: "f(1,\n  2)  # doctest: +SKIP, -ELLIPSIS\n", Want: "3\n  4\n"}, {Source: "g()\n"},
	}, found)
	require.Equal(t, []string{"+SKIP", "-ELLIPSIS"}, found[0].Options())
}

func TestATextThatPythonRefusesIsOneExample(t *testing.T) {
	for _, text := range []string{">>>f()", "  >>> f()\n 1", ">>> f(\n  ... )"} {
		require.Equal(t, []doctest.Example{{Source: text}}, doctest.Examples(text))
	}
}
