"""Steers both versions into a branch that no input reaches, at code that they share.

A steered case gives a condition a value, or has a call raise what a handler around it catches. No caller may be able
to bring that about, so a difference in such a case is never shown as one.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from .hook import located
from .probes import exception_names
from .shapes import key


def conditions(functions: list[Any]) -> Iterator[ast.expr]:
    """Those of loops are left out, since the loop would never end."""
    nodes = [n for f in functions for n in ast.walk(f)]
    pending = [n.test for n in nodes if isinstance(n, (ast.If, ast.IfExp))]
    pending += [test for n in nodes if isinstance(n, ast.comprehension) for test in n.ifs]
    while pending:
        test = pending.pop()
        if isinstance(test, ast.BoolOp):
            pending += test.values
        elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            pending.append(test.operand)
        elif not isinstance(test, ast.Constant):
            yield test


def fallible(roots: list[Any]) -> list[ast.expr]:
    nodes = (n for root in roots for n in ast.walk(root))
    return [n for n in nodes if isinstance(n, ast.Call) or isinstance(n, ast.Subscript) and type(n.ctx) is ast.Load]


def reads(node: ast.AST) -> set[str]:
    """The names and chains of attributes in some code."""
    root = node
    while isinstance(root, ast.Attribute):
        root = root.value
    if isinstance(root, ast.Name):
        return {ast.unparse(node)}
    return {read for part in ast.iter_child_nodes(node) for read in reads(part)}


class Points:
    """The places at which some functions can be steered. It must be made before their code is rewritten."""

    def __init__(self) -> None:
        self.tests: dict[ast.AST, str] = {}
        self.calls: dict[ast.AST, str] = {}
        # By key, the code as it is written, and the exceptions that a call may be made to raise.
        self.texts: dict[str, str] = {}
        self.exceptions: dict[str, list[str]] = {}
        # By key, what the code reads in both versions.
        self.reads: dict[str, set[str]] = {}

    def add(self, ours: list[Any], theirs: list[Any], unsure: set[str]) -> None:
        """Code with an unsure name may mean another thing in each version, and steering would hide that."""

        def shared(here: Any, there: Any, suffix: str) -> dict[ast.AST, str]:
            keys = {key(node): node for node in there}
            sure = (n for n in here if not any(getattr(part, "id", "") in unsure for part in ast.walk(n)))
            found = {node: key(node) + suffix for node in sure if key(node) in keys}
            self.texts.update({name: ast.unparse(node) for node, name in found.items()})
            for node, name in found.items():
                self.reads[name] = self.reads.get(name, reads(node)) & reads(node) & reads(keys[key(node)])
            return found

        self.tests.update(shared(conditions(ours), conditions(theirs), ""))
        for block in (n for f in ours + theirs for n in ast.walk(f) if isinstance(n, ast.Try) and n.handlers):
            kinds = [ast.unparse(kind) for handler in block.handlers for kind in exception_names(handler).values()]
            for call in fallible(block.body):
                known = self.exceptions.setdefault(key(call) + " raises", [])
                known += [kind for kind in kinds if kind not in known]
        if self.exceptions:
            calls = shared(fallible(ours), fallible(theirs), " raises")
            self.calls.update({node: name for node, name in calls.items() if name in self.exceptions})

    def rewrite(self, tree: ast.Module) -> None:
        for parent in list(ast.walk(tree)) if self.texts else ():
            for name, value in ast.iter_fields(parent):
                if isinstance(value, list):
                    value[:] = map(self.wrap, value)
                elif isinstance(value, ast.expr):
                    setattr(parent, name, self.wrap(value))

    def wrap(self, node: Any) -> Any:
        def probe(method: str, name: str) -> Any:
            call = f"__probe__.{method}({name!r}, {node.lineno}, {tuple(sorted(self.reads[name]))})"
            return located(ast.parse(call, mode="eval").body, node)

        wrapped = node
        if node in self.calls:
            wrapped = ast.copy_location(ast.BoolOp(ast.Or(), [probe("fail", self.calls[node]), node]), node)
        if node in self.tests:
            wrapped, inner = probe("turn", self.tests[node]), wrapped
            wrapped.args.append(inner)
        return wrapped
