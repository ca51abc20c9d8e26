"""Follows calls whose callee has a new signature.

The patch's call gives the shape. The values are the baseline's, matched by parameter.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .draft import Draft
from .project import Def
from .signatures import Change, Signature, Signatures, only_logs, signature
from .syntax import chain, last_name, likeness, mentions, walk
from .units import TestFile, Unit

# Calls that take a function and then its arguments.
DEFERRING = re.compile(r"(?i)assert_?(raises|warns)|raises$|warns$|partial$|addCleanup$|submit$|maybeDeferred$")
# Calls that state the arguments which a mock received.
RECORDING = re.compile(r"assert_(called|awaited)(_once)?_with$|assert_any_(call|await)$|call$")
# What a test may build as the value of a new parameter.
INERT = {"Mock", "MagicMock", "object", "getLogger"}


class Site(NamedTuple):
    unit: Unit
    node: ast.Call
    callee: ast.expr
    # How many of the node's arguments come before the callee's own.
    offset: int = 0

    @property
    def args(self) -> list[ast.expr]:
        return self.node.args[self.offset :]

    @property
    def is_record(self) -> bool:
        return not self.offset and bool(RECORDING.match(last_name(self.callee)))

    def target(self) -> Def | None:
        scope = self.unit.file.scope
        found = scope.project.resolve(scope.path(self.callee) or ())
        return found if isinstance(found, Def) else None

    def may_call(self, d: Def) -> bool:
        target = self.target()
        if target:
            return target == d
        return isinstance(self.callee, ast.Attribute) and self.callee.attr == d.name


def sites(unit: Unit) -> Iterator[Site]:
    for node in unit.nodes:
        if isinstance(node, ast.Call):
            yield Site(unit, node, node.func)
            for n, arg in enumerate(node.args[:3] if DEFERRING.match(last_name(node.func)) else ()):
                if last_name(arg):
                    yield Site(unit, node, arg, n + 1)


class Unfit(Exception):
    """The patch's call is not the baseline's call in a new shape."""


class Calls:
    def __init__(self, draft: Draft, homes: list[TestFile], signatures: Signatures) -> None:
        self.draft, self.source, self.signatures = draft, draft.source, signatures
        self.theirs = {unit: list(sites(unit)) for home in homes for unit in home.units.values()}
        self.mentioned = mentions(ast.walk(draft.file.parsed.tree))
        self.mentioned |= {name.rsplit(".", 1)[-1] for name in self.mentioned}
        self.used: set[ast.Call] = set()

    def follow(self, unit: Unit, counterpart: Unit | None) -> None:
        near = self.theirs[counterpart] if counterpart else []
        for site in sites(unit):
            if chain(site.callee)[0] in self.draft.stale:
                continue
            target = site.target()
            if site.is_record and not target:
                changes = [c for c in self.signatures.all if c.old.owner.name in self.mentioned]
            else:
                named = self.signatures.changes(target.name if target else last_name(site.callee))
                changes = [c for c in named if site.may_call(c.old.owner)]
            if target and counterpart and self._follow_split(site, target, counterpart):
                continue
            if not changes or site.node in self.draft.replaced:
                continue
            if same := next((s for s in near if s.node not in self.used and self._is_same(site, s)), None):
                self.used.add(same.node)
            elif not self._follow(site, changes, near) and not site.is_record:
                self._follow(site, changes, [s for found in self.theirs.values() for s in found])

    def _is_same(self, ours: Site, theirs: Site) -> bool:
        paths = [s.unit.file.scope.path(s.callee) for s in (ours, theirs)]
        return paths[0] == paths[1] and ast.dump(ours.node) == ast.dump(theirs.node)

    def _follow(self, site: Site, changes: list[Change], offered: list[Site]) -> bool:
        ours = {ast.dump(n) for n in walk([site.node]) if isinstance(n, ast.expr)}

        def closeness(other: Site) -> tuple[bool, int]:
            return other.node not in self.used, len(ours & {ast.dump(n) for n in walk([other.node])})

        def fits(other: Site, change: Change) -> bool:
            if site.is_record and not site.target():
                return other.is_record and ast.dump(other.callee) == ast.dump(site.callee)
            return other.may_call(change.new.owner)

        pairs = [(other, change) for other in offered for change in changes if fits(other, change)]
        for other, change in sorted(pairs, key=lambda pair: closeness(pair[0]), reverse=True):
            rebuild = Rebuild(self, site, other, change)
            try:
                call = rebuild.call()
            except Unfit:
                continue
            self.used.add(other.node)
            self.draft.theirs.update(rebuild.inlined)
            if ast.dump(call) != ast.dump(site.node):
                self.draft.replaced[site.node] = call
                self.draft.accept(site.unit, "arguments")
            return True
        return False

    def _follow_split(self, site: Site, gone: Def, counterpart: Unit) -> bool:
        """Follows a function that returned a tuple, and became one function for each part."""
        if site.offset or gone.kind != "function" or gone not in self.source.before or gone in self.source.after:
            return False
        parts: dict[ast.AST, Def] = {}
        for other in self.theirs[counterpart]:
            part = other.target()
            if part and not other.offset and self.source.is_fresh(part) and likeness(part.bag, gone.bag) >= 0.5:
                parts[other.node] = part
        assigns = [n for n in counterpart.nodes if isinstance(n, ast.Assign) and n.value in parts]
        assigned = {ast.unparse(n.targets[0]): n for n in reversed(assigns)}
        shapes = [n.elts for n in counterpart.nodes if isinstance(n, ast.Tuple)]
        for node in site.unit.nodes:
            if isinstance(node, ast.Assign) and node.value is site.node and isinstance(node.targets[0], ast.Tuple):
                names = [ast.unparse(target) for target in node.targets[0].elts]
                shapes = [[assigned[name].value for name in names]] if set(names) <= set(assigned) else shapes
        for shape in shapes:
            if len({parts.get(call) for call in shape} - {None}) == len(shape) > 1:
                scope, anchor = counterpart.file.scope, self.draft.scope.anchor(site.callee)
                paths = [scope.path(call.func) or () for call in shape if isinstance(call, ast.Call)]
                calls = [ast.Call(self.draft.reference(p, anchor), site.node.args, site.node.keywords) for p in paths]
                self.draft.replaced[site.node] = ast.Tuple(list(calls), ast.Load())
                self.draft.accept(site.unit, "arguments")
                return True
        return False


class Rebuild:
    """Puts the arguments of one baseline call into the shape of one of the patch's."""

    def __init__(self, calls: Calls, ours: Site, theirs: Site, change: Change) -> None:
        self.draft, self.source, self.signatures = calls.draft, calls.source, calls.signatures
        self.ours, self.theirs, self.change = ours, theirs, change
        self.scope = theirs.unit.file.scope
        self.anchor = self.draft.scope.anchor(ours.callee)
        self.is_record = ours.is_record and not ours.target()
        self.given: dict[str, ast.expr] = {}
        self.left: dict[str, ast.expr] = {}
        self.inlined: dict[ast.AST, ast.AST | None] = {}

    def call(self) -> ast.Call:
        ours, theirs, (old, new) = self.ours, self.theirs, self.change
        # Class.method(instance) passes self like any other argument.
        our_self, their_self = bool(old.receiver and ours.target()), bool(new.receiver and theirs.target())
        bound = old.bind(ours.args[our_self:], ours.node.keywords)
        if bound is None or len(ours.args) < our_self or len(theirs.args) < their_self:
            raise Unfit
        self.given = {a.parameter: a.value for a in bound}
        self.left = dict(self.given)
        receiver = ours.args[0] if our_self else getattr(ours.callee, "value", None)

        first: list[ast.expr] = []
        callee = ours.callee
        if self.is_record:
            pass
        elif theirs.target():
            if ours.target() != new.owner or self.source.is_broken(self.draft.scope.path(callee) or ()):
                callee = self.draft.reference(self.scope.path(theirs.callee) or (), self.anchor)
            first = [self._receiver(receiver, theirs.args[0])] if their_self else []
        elif isinstance(theirs.callee, ast.Attribute):
            callee = ast.Attribute(self._receiver(receiver, theirs.callee.value), theirs.callee.attr, ast.Load())
        args, keywords = self._arguments(new, theirs.args[their_self:], theirs.node.keywords)
        for name, value in self.left.items():
            if name not in old.names:  # the other names are parameters that the source took out
                if name.startswith("*") and name != "**":
                    raise Unfit
                keywords.append(ast.keyword(None if name == "**" else name, value))
        if ours.offset:
            return ast.Call(ours.node.func, [*ours.node.args[: ours.offset - 1], callee, *first, *args], keywords)
        return ast.Call(callee, first + args, keywords)

    def _receiver(self, ours: ast.expr | None, theirs: ast.expr) -> ast.expr:
        old, new = self.change.old.owner, self.change.new.owner
        if ours and not self.signatures.changes_owner(old, new):
            return ours
        theirs = self._inline(theirs)
        return self._carried(theirs) or self._construct(theirs) or self._plain(theirs)

    def _arguments(
        self, callee: Signature, args: list[ast.expr], keywords: list[ast.keyword]
    ) -> tuple[list[ast.expr], list[ast.keyword]]:
        bound = callee.bind(args, keywords)
        if bound is None:
            raise Unfit
        positional, named, gap = [], [], False
        for parameter, theirs, by_position in bound:
            value = self._value(callee, parameter, theirs)
            if value is None:
                gap = gap or by_position
            elif by_position and not gap:
                positional.append(value)
            elif isinstance(value, ast.Starred) or by_position and parameter.startswith("*"):
                raise Unfit
            else:
                named.append(ast.keyword(None if parameter == "**" else parameter, value))
        renamed = self.change.renamed if callee is self.change.new else {}
        for parameter in callee.names:
            name = renamed.get(parameter, parameter)
            if name in self.left and parameter not in {a.parameter for a in bound}:
                named.append(ast.keyword(parameter, self.left.pop(name)))
        return positional, named

    def _value(self, callee: Signature, parameter: str, theirs: ast.expr) -> ast.expr | None:
        """The argument for one parameter, or None to leave it out."""
        old, name = self.change.old, parameter
        if name not in old.names and name not in self.given:
            theirs = self._inline(theirs)
            if built := self._construct(theirs):
                return built
            name = self.change.renamed.get(name, name) if callee is self.change.new else name
        if name in self.given:
            self.left.pop(name, None)
            return self.given[name]
        if name in old.names or parameter not in callee.names:
            # The baseline relied on the default. It is spelled out only where the source now demands it.
            default = old.defaults.get(name)
            needed = parameter not in callee.defaults or self._is_default(callee, parameter, theirs)
            return self._plain(theirs) if needed and default and ast.dump(default) == ast.dump(theirs) else None
        if carried := self._carried(theirs):
            return carried
        return self._plain(theirs) if self._is_justified(callee, parameter, theirs) else None

    def _is_default(self, callee: Signature, parameter: str, value: ast.expr) -> bool:
        return parameter in callee.defaults and ast.dump(callee.defaults[parameter]) == ast.dump(value)

    def _is_justified(self, callee: Signature, parameter: str, value: ast.expr) -> bool:
        if self.is_record:
            passed = self.signatures.passed(callee, parameter)
            return any(not isinstance(p, ast.Constant) or ast.dump(p) == ast.dump(value) for p in passed)
        # Callers that leave an optional parameter out must see no change, so the tests may not opt out of one.
        return (
            parameter not in callee.defaults
            or self._is_default(callee, parameter, value)
            or only_logs(callee.owner, parameter)
            or self.signatures.is_merge(self.change)
        )

    def _carried(self, theirs: ast.expr) -> ast.expr | None:
        """The baseline's argument that reads the same, if its parameter is gone."""
        for name, value in self.left.items():
            if name not in self.change.new.names and ast.dump(value) == ast.dump(theirs):
                return self.left.pop(name)
        return None

    def _new_class(self, node: ast.expr) -> Def | None:
        found = self.source.new.resolve(self.scope.path(node.func) or ()) if isinstance(node, ast.Call) else None
        if not isinstance(found, Def) or found.kind != "class" or not self.source.is_fresh(found):
            return None
        was = (d for d in self.source.before if d.kind == "class" and d not in self.source.after)
        return None if any(found in self.source.heirs(d) for d in was) else found

    def _construct(self, theirs: ast.expr) -> ast.expr | None:
        """Builds an object of a class that the patch added, from the baseline's arguments."""
        found = self._new_class(theirs)
        callee = signature(found, self.source.new) if found else None
        if not callee or not isinstance(theirs, ast.Call):
            return None
        args, keywords = self._arguments(callee, theirs.args, theirs.keywords)
        return ast.Call(self.draft.reference(self.scope.path(theirs.func) or (), self.anchor), args, keywords)

    def _inline(self, node: ast.expr) -> ast.expr:
        """Looks through a variable that the patch added to hold an argument."""
        if not last_name(node) or self.scope.path(node):
            return node
        name, file = ast.unparse(node), self.theirs.unit.file

        def assigns(nodes: Iterator[ast.AST]) -> list[ast.Assign]:
            return [n for n in nodes if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) == name]

        near = [a for a in assigns(iter(self.theirs.unit.nodes)) if a.lineno < node.lineno]
        found = near or assigns(ast.walk(file.parsed.tree))
        if not found or len(found) > 1 and not near:
            return node
        known = assigns(iter(self.ours.unit.nodes) if near else ast.walk(self.draft.file.parsed.tree))
        if known and not self._new_class(found[-1].value):
            return node
        self.inlined.update({node: found[-1].value, found[-1]: None})
        return found[-1].value

    def _plain(self, node: ast.expr) -> ast.expr:
        """Copies a value of the patch's that runs none of the patch's test code."""
        if path := self.scope.path(node):
            return self.draft.reference(path, self.anchor)
        if isinstance(node, ast.Call) and last_name(node.func) in INERT and not node.keywords:
            return ast.Call(self._plain(node.func), [self._plain(a) for a in node.args], [])
        if isinstance(node, (ast.List, ast.Tuple)):
            return type(node)([self._plain(e) for e in node.elts], ast.Load())
        if isinstance(chain(node)[0], ast.Name):
            return node
        try:
            ast.literal_eval(node)
        except (ValueError, TypeError) as error:
            ours = (n for n in walk([self.ours.node]) if isinstance(n, ast.expr) and n is not self.ours.node)
            if same := next((n for n in ours if ast.dump(n) == ast.dump(node)), None):
                return same
            raise Unfit from error
        return node
