// Package lazy puts off work that a package would do at each start of the
// binary, which a trial starts several times.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first used. That pays for one with a
// long counted repeat, a long list of words or a Unicode class.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
