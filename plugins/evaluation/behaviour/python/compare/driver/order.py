"""Finds the statements that both versions have, but in another order."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from .hook import FUNCTIONS
from .shapes import blocks, shape

# How many statements apart two may be.
REACH = 8
PATHS = (ast.Name, ast.Attribute, ast.Subscript)


def pairs(functions: list[Any], reach: int) -> Iterator[tuple[tuple[Any, Any], tuple[str, str]]]:
    """Two statements of a block, and their shapes."""
    for block in (block for f in functions for node in ast.walk(f) for block in blocks(node)):
        keys = [shape(s) if isinstance(s, ast.stmt) else "" for s in block]
        for a, step in itertools.product(range(len(block)), range(1, reach + 1)):
            if a + step < len(block):
                yield (block[a], block[a + step]), (keys[a], keys[a + step])


def inverted(ours: list[Any], theirs: list[Any], reach: int) -> list[tuple[Any, Any]]:
    known = {keys for _, keys in pairs(theirs, reach)}
    return [pair for pair, keys in pairs(ours, reach) if keys not in known and keys[::-1] in known]


def swapped(ours: list[Any], theirs: list[Any]) -> set[ast.stmt]:
    """The statements that changed places with their neighbours."""
    return {s for pair in inverted(ours, theirs, 1) for s in pair}


def changes(statement: ast.stmt) -> set[str]:
    """What a statement sets, and the objects whose methods it calls for their effects."""
    found: list[ast.AST] = []
    for node in () if isinstance(statement, FUNCTIONS) else ast.walk(statement):
        if isinstance(node, PATHS) and not isinstance(node.ctx, ast.Load):
            found.append(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            found += [node.value.func.value] if isinstance(node.value.func, ast.Attribute) else []
    # Any two statements of a method could meet in self.
    return {ast.unparse(node) for node in found} - {"self", "cls"}


def reads(statement: ast.stmt) -> set[str]:
    nodes = () if isinstance(statement, FUNCTIONS) else ast.walk(statement)
    return {ast.unparse(node) for node in nodes if isinstance(node, PATHS)}


def misordered(ours: list[Any], theirs: list[Any]) -> list[ast.stmt]:
    """Those that changed places though one changes what the other uses. Few inputs may make their order matter."""
    return [a for a, b in inverted(ours, theirs, REACH) if changes(a) & reads(b) or changes(b) & reads(a)]
