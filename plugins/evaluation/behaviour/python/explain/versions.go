package explain

import (
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var requiresPython = lazy.Regexp(`(?m)^(?:[^#\n]*(?:requires-python|python_requires)["']?|python)\s*[=:]\s*["']?` +
	`[^\n"']*?(?:>=?|~=|\^)\s*([23])(?:\.(\d+))?`)

// A version is the minor number of a Python 3, or python2.
const (
	python2 = -1
	// usualOldest is taken for a project that declares none.
	usualOldest = 9
)

// support is the oldest Python that runs a project. What only an older one would run is dead.
type support struct {
	oldest     int
	isDeclared bool
}

// supportOf goes by the first of some trees that declares a version.
func supportOf(trees ...*tree) support {
	for _, t := range trees {
		var versions []int
		for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
			if f := t.file(name); f == nil {
				continue
			} else if found := requiresPython().FindSubmatch(f.Text); found != nil && found[1][0] == '2' {
				versions = append(versions, python2)
			} else if found != nil {
				minor, _ := strconv.Atoi(string(found[2])) // It is all digits, or empty for 0.
				versions = append(versions, minor)
			}
		}
		if len(versions) > 0 {
			return support{slices.Min(versions), true}
		}
	}
	return support{oldest: usualOldest}
}

// addedIn has the names of alwaysThere that an early Python 3 lacks, by the version that brought them.
var addedIn = map[int]map[string]bool{
	4: words("abc.ABC asyncio contextlib.suppress enum functools.singledispatch importlib.reload pathlib"),
	5: words("math.gcd typing"),
	6: words("collections.abc.AsyncGenerator collections.abc.Collection os.PathLike os.fspath secrets"),
	7: words("contextlib.asynccontextmanager contextlib.nullcontext contextvars dataclasses queue.SimpleQueue"),
	8: words(`functools.cached_property importlib.metadata math.comb math.prod typing.Final typing.Literal
		typing.Protocol typing.TypedDict typing.final typing.get_args typing.get_origin typing.runtime_checkable`),
	9:  words("functools.cache typing.Annotated"),
	10: words("typing.Concatenate typing.ParamSpec typing.TypeAlias typing.TypeGuard"),
	11: words("tomllib typing.Never typing.NotRequired typing.Required typing.Self typing.TypeVarTuple typing.Unpack"),
	12: words("typing.override"),
}

// since is the version that brought a dotted name, as far as that is known.
func since(foreign string) (version int) {
	parts := strings.Split(foreign, ".")
	for minor, names := range addedIn {
		for i := range parts {
			if names[strings.Join(parts[:i+1], ".")] {
				version = max(version, minor)
			}
		}
	}
	return version
}

// needs is the oldest Python 3 that has the names and the spellings of types which a unit uses without a guard.
func (u *unit) needs() (version int) {
	if u.inside != nil {
		return 0
	}
	isRun := func(n *pyast.Node) bool {
		at := u.usage().of[unsubscripted(n)]
		return at != nil && !at.guarded && !at.local && (!at.hint || !at.deferred && !u.module().defersHints())
	}
	isType := func(n *pyast.Node) bool { return isRun(n) && u.isType(n, 0) }
	for _, n := range pyast.Nodes(nil, u.node) {
		switch foreign := u.denote(unsubscripted(n)).foreign; {
		case n.Is(pyast.Binary, "|") && slices.ContainsFunc(n.Kids, isType):
			version = max(version, 10)
		case foreign == "" || !isRun(n):
		case n.Kind == pyast.Subscript && isGeneric(foreign) && !strings.HasPrefix(foreign, "typing"):
			version = max(version, 9)
		default:
			version = max(version, since(foreign))
		}
	}
	return version
}

// checkVersions doubts code that needs a later Python than the project declares, unless the old code did too.
func (c *comparison) checkVersions() {
	if !c.now.isDeclared {
		return
	}
	allowed := max(c.now.oldest, 0)
	for _, u := range c.old.units(c.changed) {
		allowed = max(allowed, u.needs())
	}
	for _, u := range c.now.units(c.changed) {
		if version := u.needs(); version > allowed {
			c.doubt(u, "it needs Python 3.%d, and the project declares an older one", version)
		}
	}
}
