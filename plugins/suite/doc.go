// Package suite holds what test runners in any language share: each test's result,
// the ids by which tests are run again, and which data files belong to the tests.
//
// Below it, reach selects the tests for a patch, and channel carries results out
// of a process that also runs the code under test.
package suite
