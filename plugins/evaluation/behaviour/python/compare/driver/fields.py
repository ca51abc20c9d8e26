"""Finds the fields that only the targets use. How those hold their data is the targets' own affair."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from typing import Any

from .hook import parse
from .shapes import assigned


def mentions(roots: list[Any]) -> list[str]:
    """A text counts too, as in getattr."""
    nodes = [n for root in roots for n in ast.walk(root)]
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    return [n.attr for n in nodes if isinstance(n, ast.Attribute)] + texts


def sources(root: str) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in ("test", "tests")]
        yield from (os.path.join(folder, name) for name in files if name.endswith(".py"))


def used_outside(names: set[str], root: str, functions: set[tuple[str, int]]) -> set[str]:
    """The names that a tree mentions outside some functions, which are given by path and line."""
    found: set[str] = set()
    pattern = re.compile("|".join(map(re.escape, names)).encode())
    for path in filter(os.path.isfile, sources(root)) if names else ():
        with open(path, "rb") as file:
            if not pattern.search(file.read()):
                continue
        tree, name = parse(path), os.path.relpath(path, root)
        for node in ast.walk(tree):
            is_slots = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__slots__"
            if is_slots:
                node.value = ast.Constant(None)  # type: ignore[attr-defined]
            elif hasattr(node, "decorator_list") and (name, node.lineno) in functions:  # type: ignore[attr-defined]
                node.body = []  # type: ignore[attr-defined]
        found |= names.intersection(mentions([tree]))
    return found


def held_by_classes(trees: list[ast.Module]) -> set[str]:
    """The variables of classes, but for constants: all of a class's objects share them."""
    classes = (n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ClassDef))
    statements: list[Any] = [s for kind in classes for s in kind.body if assigned(s)]
    return {assigned(s) for s in statements if not isinstance(s.value, ast.Constant)}


def shows_all_fields(trees: list[ast.Module]) -> bool:
    nodes = (n for tree in trees for n in ast.walk(tree))
    return any(getattr(n, "id", "") == "vars" or getattr(n, "attr", "") == "__dict__" for n in nodes)


def own_fields(sides: list[tuple[Any, Any]]) -> list[str]:
    """Of the fields that differing statements mention: the private ones, and those that the older version lacks."""
    older, newer = [pair[0] for pair in sides], [pair[1] for pair in sides]
    nodes = [n for side in older + newer for _, _, function in side.functions for n in ast.walk(function)]
    names = {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    differing = set(mentions([s for side in older + newer for s in side.statements]))
    trees = [tree for side in older + newer for tree in side.trees.values()]
    names &= differing
    if not names or shows_all_fields(trees) or differing & held_by_classes(trees):
        return []
    known = set(mentions([function for side in older for _, _, function in side.functions]))
    names = {name for name in names if not name.endswith("__") and (name.startswith("_") or name not in known)}
    for version in (older, newer):
        functions = {(path, node.lineno) for side in version for path, _, node in side.functions}
        names -= used_outside(names, version[0].root, functions)
    return sorted(names)


def is_within(path: str, fields: list[str]) -> bool:
    return any(step in fields for step in re.findall(r"\.(\w+)", path))
