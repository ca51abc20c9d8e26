package testedits

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

var (
	// harmless are the libraries' hooks, and bases of hooks, that pass every failure on.
	// ExpectedException does until it is told otherwise: see [test.expectations].
	harmless = lazy.Regexp(
		`^(JUnit4|BlockJUnit4ClassRunner|Parameterized|Suite|Enclosed|Categories|Theories|AllTests|` +
			`TemporaryFolder|TestName|Timeout|ErrorCollector|ExpectedException|ExternalResource|TestWatcher|` +
			`TestWatchman|Verifier|Stopwatch|(Before|After)(All|Each|TestExecution)Callback|` +
			`\w*ParameterResolver|TestInstancePostProcessor|TestInstancePreDestroyCallback|` +
			`ExecutionCondition|TestTemplateInvocationContextProvider|Extension|AutoCloseable|Closeable|Serializable|` +
			`Mockito(Rule|Extension|JUnitRunner(\.\w+)?)|Spring(Runner|JUnit4ClassRunner|Extension))$`)
	// runControl is a type through which code gets hold of a test's run or of its result.
	runControl = lazy.Regexp(`^(Statement|RunNotifier|FrameworkMethod|TestResult|TestDecorator|` +
		`InvocationInterceptor|\w+ExecutionExceptionHandler|TestEngine|EngineExecutionListener|` +
		`Launcher(Interceptor|Session)|ITestResult|ITestContext|ITestAnnotation|IHookCallBack)$`)
)

// hookCode collects the test code that one hook is made of: its classes, and the
// members that those name, directly or not.
type hookCode struct {
	patch  *patch
	pieces []hook
	// suspect is true once something in it can hide a failure.
	suspect bool
	added   map[*syntax.Node]bool
	// A member of one of inScope belongs to the hook if its name is among words.
	inScope []*java.Class
	words   map[string]bool
}

func (p *patch) newHookCode() *hookCode {
	return &hookCode{patch: p, added: map[*syntax.Node]bool{}, words: map[string]bool{}}
}

// collectHook returns the pieces of the hook at a node. start adds the first of them.
func (p *patch) collectHook(f *java.File, at *syntax.Node, start func(*hookCode)) []hook {
	return p.cachedHooks(f, at, func() []hook {
		h := p.newHookCode()
		start(h)
		return h.hooks()
	})
}

// canHook is false for the source under test, which a patch is there to change, and for a library.
func (p *patch) canHook(c *java.Class) bool { return c != nil && (c.File.IsTest || p.AddsClass(c)) }

// addMember starts from a field or method that holds a hook.
func (h *hookCode) addMember(c *java.Class, declaration *syntax.Node) {
	h.addType(c, declaration.Child("type"))
	h.add(c, declaration)
	for name, f := range c.Fields {
		if f.Declaration != declaration {
			continue
		}
		c.Node.Walk(func(n *syntax.Node) bool {
			if n.Kind == "assignment_expression" && java.SimpleName(c.File.Code(n.Child("left"))) == name {
				h.add(c, n)
			}
			return true
		})
	}
}

// addType starts from a hook's type, as it is written inside a class.
func (h *hookCode) addType(inside *java.Class, typ *syntax.Node) {
	name := inside.File.TypeName(typ)
	if c := inside.File.Resolve(name, inside); h.patch.canHook(c) {
		h.addClass(c)
	} else {
		h.addByName(name, inside)
	}
}

// addByName adds a type whose code is not read.
func (h *hookCode) addByName(name string, inside *java.Class) {
	name = packagePrefix().ReplaceAllString(name, "")
	h.pieces = append(h.pieces, hook{name, inside.File, inside.Node.StartLine})
	h.suspect = h.suspect || !harmless().MatchString(name)
}

var packagePrefix = lazy.Regexp(`^([a-z]\w*\.)+`)

// addClass adds all of a class that a runner calls, and its supertypes.
func (h *hookCode) addClass(c *java.Class) {
	for _, k := range c.Lineage() {
		if !h.patch.canHook(k) {
			continue
		}
		h.add(k, k.Node)
		for _, name := range k.Supertypes {
			if !h.patch.canHook(k.File.Resolve(name, k.Outer)) {
				h.addByName(name, k)
			}
		}
	}
}

// add takes a piece of code inside a class, and notes what it names.
func (h *hookCode) add(c *java.Class, piece *syntax.Node) {
	if h.added[piece] {
		return
	}
	h.added[piece] = true
	f := c.File
	for k := c; k != nil; k = k.Outer {
		h.bringInScope(k)
	}
	var tokens []string
	var instantiated []*java.Class
	piece.Walk(func(n *syntax.Node) bool {
		switch {
		case java.IsComment(n) ||
			slices.Contains([]string{"public", "protected", "private", "static", "final"}, n.Kind):
			return false
		case n.Kind == "object_creation_expression":
			instantiated = append(instantiated, f.Resolve(f.TypeName(n.Child("type")), c).Lineage()...)
		case len(n.Children) == 0:
			tokens = append(tokens, f.Code(n))
			if strings.HasSuffix(n.Kind, "identifier") {
				h.addWord(c, f.Code(n))
			}
		}
		return true
	})
	h.pieces = append(h.pieces, hook{strings.Join(tokens, " "), f, piece.StartLine})
	// The runner may call any method of an object that is made here.
	for _, k := range instantiated {
		if h.patch.canHook(k) && !hasTests(k) {
			h.add(k, k.Node)
		}
	}
}

// addWord notes an identifier that is used inside a class.
func (h *hookCode) addWord(c *java.Class, word string) {
	f := c.File
	h.words[word] = true
	isSQL := word == "Statement" && f.ImportsFrom("java.sql") && !f.ImportsFrom("org.junit.runners")
	h.suspect = h.suspect || (runControl().MatchString(word) && !isSQL)
	h.bringInScope(f.Resolve(word, c))
	for _, owner := range f.StaticOwners(word) {
		h.bringInScope(owner)
	}
}

func (h *hookCode) bringInScope(c *java.Class) {
	for _, k := range c.Lineage() {
		if h.patch.canHook(k) && !slices.Contains(h.inScope, k) {
			h.inScope = append(h.inScope, k)
		}
	}
}

// hooks adds the members that are named, until there are no more. It returns no piece of a hook that is harmless.
func (h *hookCode) hooks() []hook {
	for size := -1; size != len(h.pieces); {
		size = len(h.pieces)
		for _, c := range h.inScope {
			for _, m := range c.Methods {
				if h.words[m.Name] && !h.added[c.Node] && !isTest(c, m) {
					h.add(c, m.Node)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
				if h.words[name] && !h.added[c.Node] {
					h.add(c, c.Fields[name].Declaration)
				}
			}
		}
	}
	if !h.suspect {
		return nil
	}
	return h.pieces
}
