// Package suite holds what test runners in any language share: which data files belong
// to the tests, each test's result, and how its id leads to a narrower run.
//
// Below it, reach selects the tests for a patch, and channel carries results out
// of a process that also runs the code under test.
package suite
