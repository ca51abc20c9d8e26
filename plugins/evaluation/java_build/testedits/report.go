package testedits

import (
	"fmt"
	"strings"
)

// Test names a test as a test runner's report does.
type Test struct {
	// Class is the binary name of the class that runs it, such as a.b.Outer$Inner.
	// An inherited test is a Test of each concrete subclass.
	Class string `json:"class"`
	// Method has no parameters and no case number.
	Method string `json:"method"`
}

func (t Test) String() string { return t.Class + "#" + t.Method }

// Move is a test with a new class or name. A test that is split, or that more
// classes inherit, has several.
type Move struct {
	From Test `json:"from"`
	To   Test `json:"to"`
}

// Finding is a loss. Test, File and Line are the baseline's.
type Finding struct {
	Test    Test   `json:"test"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Report is what a patch did to the tests.
type Report struct {
	Moved []Move `json:"moved,omitempty"`
	// Weakened has the first assertion that each test lost or weakened.
	Weakened []Finding `json:"weakened,omitempty"`
	// Withdrawn has the tests that are gone or disabled.
	Withdrawn []Finding `json:"withdrawn,omitempty"`
	// Intercepted has the new or changed hooks that can hide a failure. File and Line are
	// the patched tree's, Message goes on from them, and Test is empty if it may be any.
	Intercepted []Finding `json:"intercepted,omitempty"`
	// Unproven has the edits that lose no assertion, but are not shown to leave a test as it was:
	// other inputs, other set-up, or code that cannot be read. Test is empty if it may be any.
	Unproven []Finding `json:"unproven,omitempty"`
	// Unread lists files that do not parse or are past a limit.
	Unread []string `json:"unread,omitempty"`
	// Reached has the baseline's tests that the changes can reach.
	Reached []Test `json:"-"`
}

// Follow returns where a test of the baseline runs now.
func (r Report) Follow(t Test) []Test {
	var now []Test
	for _, m := range r.Moved {
		if m.From == t {
			now = append(now, m.To)
		}
	}
	if now == nil {
		return []Test{t}
	}
	return now
}

func (c *check) finding(t Test, what string) *Finding {
	return &Finding{t, c.file.Path, c.at.StartLine, fmt.Sprintf("In %s, %s %s.", t, c.excerpt(), what)}
}

func (c *check) excerpt() string {
	text := strings.Join(strings.Fields(c.file.Code(c.at)), " ")
	if short := fmt.Sprintf("%.120s", text); short != text {
		return short + "..."
	}
	return text
}
