package testedits

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

var (
	// harmless are the libraries' hooks, and bases of hooks, that pass every failure on.
	// ExpectedException does until it is told otherwise: see [test.expectations].
	harmless = lazy.Regexp(
		`^(JUnit4|BlockJUnit4ClassRunner|Parameterized|Suite|Enclosed|Categories|Theories|AllTests|` +
			`TemporaryFolder|TestName|Timeout|ErrorCollector|ExpectedException|ExternalResource|TestWatcher|` +
			`TestWatchman|Verifier|Stopwatch|` +
			`(Before|After)(All|Each|TestExecution)Callback|\w*ParameterResolver|TestInstancePostProcessor|` +
			`TestInstancePreDestroyCallback|` +
			`ExecutionCondition|TestTemplateInvocationContextProvider|Extension|AutoCloseable|Closeable|Serializable|` +
			`Mockito(Rule|Extension|JUnitRunner(\.\w+)?)|Spring(Runner|JUnit4ClassRunner|Extension))$`)
	// handle is a type through which code gets hold of a test's run or of its result.
	handle = lazy.Regexp(`^(Statement|RunNotifier|FrameworkMethod|TestResult|TestDecorator|InvocationInterceptor|` +
		`\w+ExecutionExceptionHandler|` +
		`TestEngine|EngineExecutionListener|Launcher(Interceptor|Session)|ITestResult|ITestContext|ITestAnnotation|` +
		`IHookCallBack)$`)
)

// reach gathers the test code that one hook is made of: its classes, and the
// members that those name, directly or not.
type reach struct {
	pieces []hook
	// suspect is true once something in it can hide a failure.
	suspect bool
	added   map[*syntax.Node]bool
	classes []*class
	words   map[string]bool
}

func newReach() *reach { return &reach{added: map[*syntax.Node]bool{}, words: map[string]bool{}} }

// remember returns the pieces of the hook at a node, which start begins to gather.
func (c *class) remember(at *syntax.Node, start func(*reach)) []hook {
	hooks, known := c.file.tree.hooks[at]
	if !known {
		r := newReach()
		start(r)
		hooks = r.hooks()
		c.file.tree.hooks[at] = hooks
	}
	return hooks
}

// isNew reports whether the patch adds the class.
func (c *class) isNew() bool {
	t := c.file.tree
	if !t.changed[c.file.path] || t == t.before {
		return false
	}
	old := t.before.file(c.file.path)
	return old == nil || !slices.ContainsFunc(old.classes, func(k *class) bool { return k.binary == c.binary })
}

// canHook is false for the source under test, which a patch is there to change, and for a library.
func (c *class) canHook() bool { return c != nil && (c.file.testSide || c.isNew()) }

// member starts from a field or method that holds a hook.
func (r *reach) member(c *class, declaration *syntax.Node) {
	r.named(c, declaration.Child("type"))
	r.add(c, declaration)
	for name, f := range c.fields {
		if f.declaration != declaration {
			continue
		}
		c.node.Walk(func(n *syntax.Node) bool {
			if n.Kind == "assignment_expression" && lastPart(c.file.str(n.Child("left"))) == name {
				r.add(c, n)
			}
			return true
		})
	}
}

// named starts from a hook's type, as it is written inside a class.
func (r *reach) named(inside *class, typ *syntax.Node) {
	name := inside.file.typeName(typ)
	if c := inside.file.resolve(name, inside); c.canHook() {
		r.whole(c)
	} else {
		r.foreign(name, inside)
	}
}

// foreign notes a type whose code is not read.
func (r *reach) foreign(name string, inside *class) {
	name = packagePrefix.ReplaceAllString(name, "")
	r.pieces, r.suspect = append(r.pieces, hook{name, inside.file, inside.node.StartLine}), r.suspect ||
		!harmless().MatchString(name)
}

var packagePrefix = regexp.MustCompile(`^([a-z]\w*\.)+`)

// whole takes all of a class that a runner calls, and judges it by its supertypes too.
func (r *reach) whole(c *class) {
	for _, k := range c.lineage() {
		if !k.canHook() {
			continue
		}
		r.add(k, k.node)
		for _, name := range k.superNames {
			if !k.file.resolve(name, k.outer).canHook() {
				r.foreign(name, k)
			}
		}
	}
}

// add takes a piece of code inside a class, and notes what it names.
func (r *reach) add(c *class, piece *syntax.Node) {
	if r.added[piece] {
		return
	}
	r.added[piece] = true
	f := c.file
	for k := c; k != nil; k = k.outer {
		r.open(k)
	}
	var tokens []string
	var made []*class
	piece.Walk(func(n *syntax.Node) bool {
		switch {
		case strings.HasSuffix(n.Kind, "comment") ||
			slices.Contains([]string{"public", "protected", "private", "static", "final"}, n.Kind):
			return false
		case n.Kind == "object_creation_expression":
			made = append(made, f.resolve(f.typeName(n.Child("type")), c).lineage()...)
		case len(n.Children) == 0:
			word := f.str(n)
			tokens = append(tokens, word)
			if strings.HasSuffix(n.Kind, "identifier") {
				r.words[word] = true
				r.suspect = r.suspect || (handle().MatchString(word) &&
					(word != "Statement" || !f.uses("java.sql.") || f.uses("org.junit.runners.")))
				r.open(f.resolve(word, c))
				for _, owner := range f.staticOwners(word) {
					r.open(owner)
				}
			}
		}
		return true
	})
	r.pieces = append(r.pieces, hook{strings.Join(tokens, " "), f, piece.StartLine})
	// The runner may call any method of an object that is made here.
	for _, k := range made {
		if k.canHook() && len(k.tests()) == 0 {
			r.add(k, k.node)
		}
	}
}

// open lets the members of a class be found by their names.
func (r *reach) open(c *class) {
	for _, k := range c.lineage() {
		if k.canHook() && !slices.Contains(r.classes, k) {
			r.classes = append(r.classes, k)
		}
	}
}

// hooks follows the names to their end. It returns no piece of a hook that is harmless.
func (r *reach) hooks() []hook {
	for size := -1; size != len(r.pieces); {
		size = len(r.pieces)
		for _, c := range r.classes {
			for _, m := range c.methods {
				if r.words[m.name] && !r.added[c.node] && !c.isTest(m) {
					r.add(c, m.node)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(c.fields)) {
				if r.words[name] && !r.added[c.node] {
					r.add(c, c.fields[name].declaration)
				}
			}
		}
	}
	if !r.suspect {
		return nil
	}
	return r.pieces
}
