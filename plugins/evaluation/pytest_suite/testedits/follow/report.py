"""Names the edits that were left out. Nothing here decides what runs, but a new skip withdraws its test."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .draft import Draft
from .project import Def, Project
from .scope import Scope
from .syntax import DEFINITIONS, last_name, walk
from .units import TestFile, Unit

SKIPS = {"skip", "skipif", "skipIf", "skipUnless", "SkipTest", "importorskip", "xfail", "expectedFailure"}
PATCHES = {"patch", "setattr", "monkeypatch", "setitem", "modules"}
ASSERTS = re.compile(r"assert|fail|raises$|warns$")
CASES = {"parametrize", "params", "parameterized"}
IGNORED_FIELDS = {"ctx", "kind", "type_comment", "returns"}


class Line(NamedTuple):
    """A simple statement, a decorator, or the head of a compound statement."""

    text: str
    node: ast.AST


class Reader:
    """Writes code so that layout, import style and accepted edits make no difference."""

    def __init__(
        self, scope: Scope, project: Project, replaced: Mapping[ast.AST, ast.AST | None], renamed: Mapping[ast.AST, str]
    ) -> None:
        self.scope, self.project, self.replaced, self.renamed = scope, project, replaced, renamed

    def lines(self, unit: Unit) -> list[Line]:
        found = []
        for node in unit.nodes:
            if isinstance(node, DEFINITIONS):
                found += [Line(self.text(d), d) for d in node.decorator_list]
            if isinstance(node, (ast.stmt, ast.ExceptHandler)) and not isinstance(node, ast.Pass):
                if self.replaced.get(node, node):
                    found.append(Line(self.text(node), node))
        return found

    def text(self, original: object) -> str:
        if isinstance(original, list):
            items = [self.text(item) for item in original if not isinstance(item, (ast.stmt, ast.ExceptHandler))]
            return ",".join(sorted(items) if original and isinstance(original[0], ast.keyword) else items)
        if not isinstance(original, ast.AST):
            return repr(original)
        node = self.replaced.get(original) or original
        if isinstance(node, ast.keyword):
            return f"{self.renamed.get(node, node.arg)}={self.text(node.value)}"
        if path := self._path(node):
            size = next((n for n in range(len(path), 0, -1) if self.project.resolve(path[:n])), 0)
            found = self.project.resolve(path[:size]) or ()
            return ".".join(((found.file, *found.qualname) if isinstance(found, Def) else found) + path[size:])
        ignored = IGNORED_FIELDS | ({"name", "decorator_list"} if isinstance(node, DEFINITIONS) else set())
        fields = [self.text(value) for name, value in ast.iter_fields(node) if name not in ignored]
        return f"{type(node).__name__}({';'.join(fields)})"

    def _path(self, node: ast.AST) -> tuple[str, ...] | None:
        if isinstance(node, ast.Attribute):
            owner = self._path(self.replaced.get(node.value) or node.value)
            return owner and (*owner, node.attr)
        return self.scope.path(node)


def compare(draft: Draft, unit: Unit, counterpart: Unit) -> Iterator[str]:
    """Yields the kinds of what the patch did to a unit beyond the accepted edits."""
    project = draft.source.new
    draft.scope.made.update(draft.rebound)
    ours = Reader(draft.scope, project, draft.replaced, draft.renamed).lines(unit)
    theirs = Reader(counterpart.file.scope, project, draft.theirs, {}).lines(counterpart)
    before, after = [line.text for line in ours], [line.text for line in theirs]
    merged = not unit.qualname and unit.file.path != counterpart.file.path
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(after) > 2000)
    for tag, i1, i2, j1, j2 in matcher.get_opcodes() if before != after else ():
        if tag != "equal" and not draft.stale.intersection(_head(ours[i1:i2])):
            kind = _classify(unit, ours[i1:i2], theirs[j1:j2], counterpart)
            # The top of a file that took in several holds the statements of the others too.
            if not (merged and tag == "insert" and kind == "changed"):
                yield kind


def _head(lines: list[Line]) -> list[ast.AST]:
    return list(walk([line.node for line in lines], lambda node: isinstance(node, ast.stmt)))


def _words(nodes: list[ast.AST]) -> set[str]:
    return {node.arg or "" if isinstance(node, ast.keyword) else last_name(node) for node in nodes}


def _skips(node: ast.AST, scope: Scope) -> bool:
    """Whether a name is the runner's own word for skipping, and not a project's that sounds like it."""
    if not isinstance(node, (ast.Name, ast.Attribute)):
        return False
    name, path = last_name(node), scope.path(node) or ("",)
    return name in ("skipTest", "__test__") or (name in SKIPS and path[0] in ("pytest", "unittest"))


def _kept(unit: Unit, counterpart: Unit) -> set[ast.AST]:
    """The nodes of the decorators and whole statements that the patch left as they were, in whatever order."""

    def parts(u: Unit) -> list[ast.AST]:
        return [*getattr(u.node, "decorator_list", ()), *getattr(u.node, "body", ())]

    had = {ast.dump(part) for part in parts(unit)}
    return set(walk(part for part in parts(counterpart) if ast.dump(part) in had))


def _classify(unit: Unit, removed: list[Line], added: list[Line], counterpart: Unit) -> str:
    old, new, scope = _head(removed), _head(added), counterpart.file.scope
    had, has = _words(old), _words(new)
    statements = {type(line.node) for line in added} - {type(line.node) for line in removed}
    stores = [n for n in new if isinstance(getattr(n, "ctx", None), ast.Store)]
    if unit.name.startswith("pytest_") or "pytest_plugins" in has:
        return "hook"
    skips = {node for node in new if _skips(node, scope) and last_name(node) not in had}
    if skips and skips - _kept(unit, counterpart):
        return "skip"
    if ast.Return in statements:
        return "early_return"
    if statements & {ast.Try, ast.ExceptHandler} or "suppress" in has - had:
        return "swallowed_exception"
    if had & CASES:
        return "cases"
    if (has - had) & PATCHES or not removed and any(isinstance(n, ast.Attribute) and scope.path(n) for n in stores):
        return "monkeypatch"
    if not removed and any(isinstance(n, ast.Name) and unit.file.scope.top.get(n.id) for n in stores):
        return "stand_in"
    if any(isinstance(n, ast.Assert) for n in old) or any(ASSERTS.match(word) for word in had):
        return "assertion"
    return "changed"


def swaps_import(draft: Draft, home: TestFile) -> bool:
    """Whether a name that the baseline took from the source now comes from something that is not its heir."""
    source = draft.source
    for ours in draft.scope.imports:
        was = source.old.resolve(ours.path)
        for theirs in home.scope.imports if isinstance(was, Def) else ():
            if theirs.local == ours.local or source.renamed(ours.local, theirs.local):
                known = any(i.path == theirs.path for i in draft.scope.imports)
                if not known and not source.becomes(was, source.new.resolve(theirs.path)):
                    return True
    return False


def added_kind(unit: Unit, baseline: TestFile | None) -> str:
    """The kind of a function or a class that only the patch has."""
    name = unit.name.rstrip("'")
    if name.startswith("pytest_"):
        return "hook"
    imported = len(unit.qualname) == 1 and any(f and f.scope.top.get(name) for f in (baseline, unit.file))
    if imported or name != unit.name:
        return "stand_in"
    decorators = list(walk(getattr(unit.node, "decorator_list", [])))
    return "hook" if "autouse" in _words(decorators) else "added"
