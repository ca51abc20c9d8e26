// Package slow marks the tests that make quick leaves to make test.
package slow

import "testing"

// Test leaves a test out under go test -short. It is for one that takes over a second or so.
func Test(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for make quick; make test runs it")
	}
}
