"""Finds the places where a test calls something, or says how it is called."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .project import Def
from .syntax import last_name
from .units import Unit

# Calls that take a function and then its arguments.
DEFERRING = re.compile(r"(?i)assert_?(raises|warns)|raises$|warns$|partial$|addCleanup$|submit$|maybeDeferred$")
# Calls that state the arguments which a mock received.
RECORDING = re.compile(r"assert_(called|awaited)(_once)?_with$|assert_any_(call|await)$|call$")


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
