package javabuild

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACommandIsSplitAsByAShellAndNotExpanded(t *testing.T) {
	for text, want := range map[string][]string{
		`mvn -Dtest='!A,!B' "a b" c\ d ''`:      {"mvn", "-Dtest=!A,!B", "a b", "c d", ""},
		`mvn -Dx=${user.home} -Dtest=A$B#m,*IT`: {"mvn", "-Dx=${user.home}", "-Dtest=A$B#m,*IT"},
		`mvn '-Dx=a;' '>' ~ {a,b}`:              {"mvn", "-Dx=a;", ">", "~", "{a,b}"},
		"\n./gradlew clean \\\n  build\n":       {"./gradlew", "clean", "build"},
		"mvn test # all of them\r\n":            {"mvn", "test"},
	} {
		c, err := ParseCommand(text)
		require.NoError(t, err, text)
		require.Equal(t, want, c.Words)
	}
}

func TestAnythingButOneCallIsRefused(t *testing.T) {
	const several = "more than one call"
	for text, want := range map[string]string{
		"mvn a; b": several, "mvn a;b": several, "mvn a&&b": several, "mvn a\nb": several, "mvn a|tee": several,
		"mvn a>log": several, "mvn a 2>&1": several, "mvn a &": several, "! mvn a": several, "(mvn a)": several,
		"mvn 'a": "does not parse", "mvn -T $(nproc)": "does not parse", "mvn \x00": "NUL", " # no": "is empty",
		"make": `starts with "make"`, "A=b mvn": `starts with "A=b"`,
	} {
		_, err := ParseCommand(text)
		require.ErrorContains(t, err, want, text)
	}
}
