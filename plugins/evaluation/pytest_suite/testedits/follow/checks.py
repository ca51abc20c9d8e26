"""Tells whether an edit that was left out keeps all that the baseline checks.

This never makes a patch preserved. It decides only between a failure and an open verdict, or asks for one more run.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterable

from .draft import Draft, substitute
from .names import Names
from .project import Def
from .refactoring import Refactoring
from .report import ASSERTS, SKIPS
from .signatures import Signatures
from .syntax import FUNCTIONS, IMPORTS, is_prose, last_name, mentions, walk
from .units import Unit

OPERATORS = (ast.cmpop, ast.boolop, ast.unaryop, ast.operator)
# What can get round an assertion.
ESCAPES = (ast.Return, ast.ExceptHandler, ast.If, ast.IfExp, ast.Or, ast.Break, ast.Continue)
CHECKS = re.compile(r"_*(assert|check|verify|expect|pytest_)")


def is_assertion(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or isinstance(node, ast.Call) and bool(ASSERTS.match(last_name(node.func)))


def assertions(root: ast.AST) -> Counter[str]:
    """Each assertion's operators and expected values, without the calls that it checks."""

    def part(node: ast.AST) -> str:
        if isinstance(node, ast.Call):
            raises = last_name(node.func) in ("raises", "assertRaises") and node.args
            return last_name(node.func) + (last_name(node.args[0]) if raises else "")
        return repr(node.value) if isinstance(node, ast.Constant) else type(node).__name__

    def shape(check: ast.AST) -> str:
        nodes = walk([check], lambda node: isinstance(node, ast.Call) and last_name(node.func) != "approx")
        return " ".join(part(n) for n in nodes if isinstance(n, (ast.Call, ast.Constant, *OPERATORS)))

    return Counter(shape(node) for node in walk([root]) if is_assertion(node))


def values(roots: Iterable[ast.AST]) -> Counter[object]:
    return Counter((type(n.value), n.value) for n in walk(roots, is_prose) if isinstance(n, ast.Constant))


def escapes(roots: Iterable[ast.AST]) -> int:
    return sum(isinstance(n, ESCAPES) or last_name(n) in {*SKIPS, "skipTest", "suppress"} for n in walk(roots))


def is_reshaped(source: Refactoring, signatures: Signatures) -> bool:
    """Whether callers must use something in another way now, or can use it no longer."""
    return any(d not in source.after for d in source.before) or bool(signatures.all)


def keeps_checks(draft: Draft, names: Names, pairs: dict[Unit, Unit]) -> bool:
    """Whether the patch's form of a test file has every assertion of the baseline's, wherever it now is."""
    source = draft.source
    for path in draft.scope.paths:
        # A name that a module passed on, and no longer does, is a break whatever the test does about it.
        was = source.old.resolve(path)
        passed_on = isinstance(was, Def) and was.qualname and was.file != source.old.file_of(path[:-1])
        if passed_on and source.old.file_of(path[:-1]) and source.is_broken(path) and not names.heir(path):
            return False
    for unit in draft.file.units.values():
        if unit not in pairs:
            return False
        if isinstance(unit.node, FUNCTIONS):
            ours, other = substitute(unit.node, draft.replaced, draft.renamed), pairs[unit].node
            if assertions(ours) - assertions(other) or assertions(ours) and escapes([other]) > escapes([ours]):
                return False
    return True


def is_split(source: Refactoring, ours: Unit, theirs: Unit) -> bool:
    """Whether a test calls several new functions in place of one. Following that to one of them gives a wrong value."""
    had, has = mentions(ours.nodes), mentions(theirs.nodes)
    gone = [name for name in had - has if any(d not in source.after for d in source.named.get(name, ()))]
    return 0 < len(gone) < len((has - had).intersection(source.fresh_named))


def is_helper_weakened(source: Refactoring, old: Def, new: list[Def]) -> bool:
    """Whether a plugin, a base class or other source that serves tests may check less than it did."""

    def parts(modules: list[Def]) -> Counter[object]:
        nodes = list(walk([m.node for m in modules], lambda node: is_prose(node) or isinstance(node, IMPORTS)))
        found: Counter[object] = Counter(type(n) for n in nodes if isinstance(n, (ast.Raise, *OPERATORS)))
        for module in modules:
            found.update(assertions(module.node))
        return found + values(m.node for m in modules)

    def is_renamed(part: object) -> bool:
        name = str(part[1]).rpartition(".")[2] if isinstance(part, tuple) else ""
        return any(d not in source.after for d in source.named.get(name, ()))

    def checking(modules: list[Def]) -> list[ast.AST]:
        functions = (n for n in walk(m.node for m in modules) if isinstance(n, FUNCTIONS))
        return [
            f for f in functions if assertions(f) or CHECKS.match(f.name) or "AssertionError" in mentions(walk([f]))
        ]

    lost = parts([old]) - parts(new)
    return not all(map(is_renamed, lost)) or escapes(checking(new[:1])) > escapes(checking([old]))
