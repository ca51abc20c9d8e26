package compare

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"time"

	pytestsuite "assay/plugins/evaluation/pytest_suite"
)

//go:embed driver/*.py
var driver embed.FS

const (
	// runLimit is for one run of the driver, and testLimit for one test in it.
	runLimit  = 3 * time.Minute
	testLimit = time.Minute
)

// task is what the driver reads. It runs Script, or replays Calls, or else explores.
type task struct {
	Targets []sides           `json:"targets"`
	Modules map[string]string `json:"modules"`
	// Entries are left to the driver when it explores.
	Entries []entry `json:"entries"`
	// Fields are the targets' own, and are left to the driver likewise.
	Fields []string `json:"fields"`
	// Imports are the entries to call without the tests.
	Imports []string `json:"imports"`
	// Leads are the only calls to explore, and Reached the goals that need none.
	Leads   []site   `json:"leads"`
	Reached []string `json:"reached"`
	Calls   []call   `json:"calls"`
	// Shrink runs smaller forms of each call's case.
	Shrink bool   `json:"shrink"`
	Script string `json:"script"`
}

// sides is a target in the tree that runs, and in the one at Root.
type sides struct {
	Variable bool   `json:"variable"`
	Public   bool   `json:"public"`
	Here     place  `json:"here"`
	There    place  `json:"there"`
	Root     string `json:"root"`
}

// place is a definition in one tree. Parameters and Words lead to its names, from those that cases use.
type place struct {
	Path       string            `json:"path"`
	Module     string            `json:"module"`
	Name       string            `json:"name"`
	Line       int               `json:"line"`
	Lines      map[string][]int  `json:"lines,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`
	Words      map[string]string `json:"words,omitempty"`
}

// entry is a function that cases call: a target, a function inside one, or a caller.
type entry struct {
	Key string `json:"key"`
	// Places are tried in turn.
	Places     []place  `json:"places"`
	Parameters []string `json:"parameters"`
	Variable   bool     `json:"variable"`
	Public     bool     `json:"public"`
	// Decorated is true if it is called through its decorators, since those differ.
	Decorated bool `json:"decorated"`
	// Target is the one that it is, or -1, and Serves are those that it may run.
	Target int   `json:"target"`
	Serves []int `json:"serves"`
}

// wholeTest is the key of the entry whose calls are tests.
const wholeTest = "the test"

// site says which call of an entry in a test. A call that was made up has no test.
type site struct {
	Entry   string `json:"entry"`
	Test    string `json:"test"`
	Ordinal int    `json:"ordinal"`
}

type call struct {
	site
	Inputs texts       `json:"inputs,omitempty"`
	Cases  []variation `json:"cases"`
}

// doubt says how sure it is that a caller could pass a case's inputs. vary.py explains the values.
type doubt int

const (
	recorded doubt = iota
	plausible
	guessed
	internal
	contrived
)

// How the path of an edit starts that steers, and how it ends if it makes a call raise.
const steers, raises = "steer ", " raises"

// variation is a case: a call with some inputs edited.
type variation struct {
	Edits  map[string]string `json:"edits"`
	Doubt  doubt             `json:"doubt"`
	Answer *answer           `json:"answer,omitempty"`
	// Seen and Unstable are from an earlier run.
	Seen     texts    `json:"seen,omitempty"`
	Unstable []string `json:"unstable,omitempty"`
}

// texts describe something by path. A path with "._" in it is private.
type texts map[string]string

// answer is what a case did, or why it Ended without saying.
type answer struct {
	Ended string
	Hung  bool
	Seen  texts
	// Firm are the paths whose absence from another answer is a difference.
	Firm []string
	// Unstable are how the paths start that change from run to run.
	Unstable []string
	// Accident is the exception that ended it, unless the code meant to raise that.
	Accident string
	// Said is the exception's message, which Seen lacks after an accident.
	Said string
	// Refused is true if that exception came of an edited value, such as a key that a table lacks.
	Refused bool
	// Doubtful is true if it did not run as it would for a caller of the older version.
	Doubtful bool
	Seconds  float64
	// Arguments is source text if Plain.
	Arguments string
	Plain     bool
	// Hits, Noticed and Faint are goals. A faint mutant showed only in the targets' own fields.
	Hits, Noticed, Faint []string
	// Entered are entries.
	Entered []string
}

// goal is something that a call must reach, or a mutant that it must notice. probes.py sets them.
type goal struct {
	ID, Path string
	// Point is the path of the edit that steers a condition.
	Point        string
	Line, Target int
	Mutant       bool
	// Closure is true inside a nested function.
	Closure bool
}

// report is what some runs of the driver have said.
type report struct {
	entries []entry
	goals   []goal
	// fields are those that only the targets use.
	fields []string
	// points has the code at which a case may be steered, by the path of the edit that does so.
	points map[string]string
	calls  map[site]*call
	sites  []site
	// leads are calls that were not explored, with the goals that they reached.
	leads map[site][]string
	// limits has, by entry, a limit that it reached.
	limits map[string]string
	// exit is that of a script which got as far as its call, or -1, and got is what it printed.
	exit int
	got  string
}

func newReport() *report {
	return &report{calls: map[site]*call{}, leads: map[site][]string{}, limits: map[string]string{}, exit: -1}
}

func (r *report) add(line []byte) {
	var e struct {
		call
		Event, Message string
		Entries        []entry
		Goals          []goal
		Code           int
		Hits, Fields   []string
		Points         map[string]string
	}
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch e.Event {
	case "plan":
		r.entries, r.goals, r.fields, r.points = e.Entries, e.Goals, e.Fields, e.Points
	case "call":
		if r.calls[e.site] == nil {
			r.calls[e.site], r.sites = &e.call, append(r.sites, e.site)
		}
	case "lead":
		r.leads[e.site] = append(r.leads[e.site], e.Hits...)
	case "limit":
		r.limits[e.Entry] = e.Message
	case "exit":
		r.exit, r.got = e.Code, e.Message
	}
}

// hits gives the goals that the cases reached, but for contrived ones.
func (r *report) hits() map[string]bool {
	hit := map[string]bool{}
	for _, found := range r.calls {
		for _, v := range found.Cases {
			if v.Doubt != contrived {
				mark(hit, v.Answer.Hits)
			}
		}
	}
	return hit
}

// answer is nil if the case did not run.
func (r *report) answer(at site, edits map[string]string) *answer {
	if r == nil || r.calls[at] == nil {
		return nil
	}
	for _, v := range r.calls[at].Cases {
		if maps.Equal(v.Edits, edits) {
			return v.Answer
		}
	}
	return nil
}

// drive runs the driver once. The seed is that of Python's hashes and random numbers.
func (p *project) drive(ctx context.Context, t *tree, g pytestsuite.Guest, seed int, into *report) (err error) {
	if g.Source, err = fs.Sub(driver, "driver"); err != nil {
		return err
	}
	g.Limit, g.TestLimit, g.Listen = runLimit, testLimit, into.add
	// Only the first run in a tree has to compile it.
	g.Env = []string{fmt.Sprint("PYTHONHASHSEED=", seed), "PYTHONDONTWRITEBYTECODE="}
	start := time.Now()
	err = t.Run(ctx, g, p.log)
	fmt.Fprintf(p.log, "\n[assay: a run in %s took %.1f s, and %d calls are known]\n", filepath.Base(t.Dir),
		time.Since(start).Seconds(), len(into.calls))
	return err
}
