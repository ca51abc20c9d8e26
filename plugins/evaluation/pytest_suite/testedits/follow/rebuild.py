"""Rebuilds a call: the patch's gives the shape, and the values are the baseline's, matched by parameter."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from .draft import Draft
from .project import Def
from .signatures import Change, Signature, Signatures, only_logs, signature
from .sites import Site
from .syntax import chain, last_name, walk

# What a test may build as the value of a new parameter.
INERT = {"Mock", "MagicMock", "object", "getLogger"}


class Unfit(Exception):
    """The patch's call is not the baseline's call in a new shape."""


class Rebuild:
    """Puts the arguments of one baseline call into the shape of one of the patch's."""

    def __init__(self, draft: Draft, signatures: Signatures, ours: Site, theirs: Site, change: Change) -> None:
        self.draft, self.source, self.signatures = draft, draft.source, signatures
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
            was, now = self.draft.scope.path(callee) or (), self.scope.path(theirs.callee) or ()
            if not ours.target() or old.owner != new.owner and self.source.follows(was, now):
                callee = self.draft.reference(now, self.anchor)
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
        if ours and not self.source.changes_owner(old, new):
            return ours
        theirs = self._inline(theirs)
        if found := self._carried(theirs) or self._construct(theirs):
            return found
        # A mock would answer for the method.
        if isinstance(theirs, ast.Call) and last_name(theirs.func) in INERT:
            raise Unfit
        return self._plain(theirs)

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

        def assigns(nodes: Iterable[ast.AST]) -> list[ast.Assign]:
            return [n for n in nodes if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) == name]

        near = [a for a in assigns(self.theirs.unit.nodes) if a.lineno < node.lineno]
        found = near or assigns(ast.walk(file.parsed.tree))
        if not found or len(found) > 1 and not near:
            return node
        known = assigns(self.ours.unit.nodes if near else ast.walk(self.draft.file.parsed.tree))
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
