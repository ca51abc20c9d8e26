package testedits

import (
	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// The limits of tracing one test.
const (
	maxSteps = 300_000
	maxCalls = 40
)

// interpreter steps through one test.
type interpreter struct {
	*trace
	patch *patch
	view  view
	// visited counts the nodes so far, against [maxSteps].
	visited int
	frame   *frame
	statics map[string]*variable
	// guards are the conditions under which the present statement runs.
	guards []*term
	// writes has the earlier value of each variable that the present branch has set.
	writes map[*variable]*term
	// lastCall is what an expected exception is taken to come from.
	lastCall *term
	// aborted is the number of guards at the latest throw or failure.
	aborted int
	// deferred counts the callbacks around the present statement, which may really run later.
	deferred int
}

// newInterpreter starts in the code of a class, on an object of that class or of a subclass.
func (p *patch) newInterpreter(into *trace, v view, code, object *java.Class) *interpreter {
	return &interpreter{
		trace: into, patch: p, view: v, statics: map[string]*variable{},
		frame: &frame{class: code, this: newObject("this", object), scope: &scope{}},
	}
}

// variable has a nil value until it is assigned.
type variable struct {
	value *term
	typ   string
	class *java.Class
	// born is [interpreter.visited] when a local variable or a parameter was declared.
	born int
	// watched is true once a callback has read it. A later value may then reach that callback.
	watched bool
}

type scope struct {
	parent    *scope
	variables map[string]*variable
}

func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.parent {
		if v := s.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

func (s *scope) declare(name string, v *variable) {
	if s.variables == nil {
		s.variables = map[string]*variable{}
	}
	s.variables[name] = v
}

// frame is one call of a method or lambda.
type frame struct {
	caller *frame
	depth  int
	// body is the code that it runs, by which recursion is noticed.
	body  *syntax.Node
	class *java.Class
	this  *term
	scope *scope
	// base is the number of guards at its start.
	base int
	// exits are the jumps so far. What follows one runs only if it was not taken.
	exits []exit
}

type exit struct {
	kind string
	// taken is its condition, and value what it returns.
	taken, value *term
}

// exhausted counts a node, and reports whether the trace must stop.
func (r *interpreter) exhausted() bool {
	r.visited++
	r.truncated = r.truncated || r.visited > maxSteps || (r.visited%4096 == 0 && r.patch.ctx.Err() != nil)
	return r.truncated
}

func (r *interpreter) file() *java.File { return r.frame.class.File }

func (r *interpreter) openScope() (closeScope func()) {
	f, outer := r.frame, r.frame.scope
	f.scope = &scope{parent: outer}
	return func() { f.scope = outer }
}

func (r *interpreter) declare(name, typ *syntax.Node, value *term) {
	f := r.file()
	r.frame.scope.declare(f.Code(name), &variable{
		value: value, typ: java.ErasedType(f.Code(typ)), class: f.Resolve(f.TypeName(typ), r.frame.class),
		born: r.visited,
	})
}

func (r *interpreter) set(v *variable, value *term) {
	if _, noted := r.writes[v]; !noted && r.writes != nil {
		r.writes[v] = v.value
	}
	v.value = value
}

// within runs code in a frame of its own, unless that would recurse or go too deep.
func (r *interpreter) within(f *frame, run func()) bool {
	f.caller, f.depth, f.base = r.frame, r.frame.depth+1, len(r.guards)
	if f.depth > maxCalls || r.isActive(f.body) {
		return false
	}
	r.frame, r.patch.entered[fileNode{f.class.File.Path, f.body}] = f, true
	run()
	r.frame = f.caller
	return true
}

func (r *interpreter) isActive(body *syntax.Node) bool {
	for f := r.frame; f != nil; f = f.caller {
		if f.body == body {
			return true
		}
	}
	return false
}
