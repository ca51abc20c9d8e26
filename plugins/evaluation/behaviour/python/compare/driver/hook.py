"""Finds definitions in the source, and makes them report their calls. The files stay as they are."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from types import CellType, CodeType, FunctionType
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def parse(path: str) -> ast.Module:
    """An empty module stands for one that cannot be read."""
    try:
        with open(path, "rb") as file:
            return ast.parse(importlib.util.decode_source(file.read()), path)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def definitions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every function under a node, by its dotted name."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield prefix + child.name, child
        if isinstance(child, (*FUNCTIONS, ast.ClassDef)):
            yield from definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from definitions(child, prefix)


def located(node: Any, at: Any) -> Any:
    for part in ast.walk(node):
        ast.copy_location(part, at)
    return node


class Entry:
    """A function to call or a variable to read, at the first of its places that this tree has."""

    def __init__(self, fields: dict[str, Any], hook: Hook) -> None:
        self.fields, self.key = fields, fields["key"]
        self.function: Any = None
        self.node: Any = None
        self.place = fields["places"][0]
        if fields["variable"]:
            having = (p for p in fields["places"] if assignments(hook.tree(p["path"]), p["name"]))
            self.place = next(having, self.place)
            return
        found = [
            (node.lineno != place["line"], rank, -node.lineno, node, place)
            for rank, place in enumerate(fields["places"])
            for name, node in definitions(hook.tree(place["path"]))
            if name == place["name"]
        ]
        if found:
            *_, self.node, self.place = min(found, key=lambda one: one[:3])


def assignments(node: ast.AST, name: str) -> list[ast.stmt]:
    """The statements of a module, or of a class in it, that give a dotted name its value."""
    found: list[ast.stmt] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            found += assignments(child, name.partition(".")[2]) if name.startswith(child.name + ".") else []
        elif isinstance(child, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            stored = (n.id for n in ast.walk(child) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
            found += [child] * (name in stored)
        elif not isinstance(child, (*FUNCTIONS, ast.expr)):
            found += assignments(child, name)
    return found


class Hook:
    def __init__(self) -> None:
        self.root = os.getcwd()
        self.trees: dict[str, ast.Module] = {}
        self.entries: list[Entry] = []
        self.test = ""
        self.counts: dict[str, int] = {}
        # It gets the entry, the number of the call in its test, the function and its variables.
        self.listener: Callable[[Entry, int, Any, dict[str, Any]], None] | None = None
        self.entered: set[str] = set()
        self.getpid, self.pid = os.getpid, os.getpid()

    def tree(self, path: str) -> ast.Module:
        path = os.path.realpath(os.path.join(self.root, path))
        if path not in self.trees:
            self.trees[path] = parse(path)
        return self.trees[path]

    def install(self) -> None:
        for number, entry in enumerate(self.entries):
            if node := entry.node:
                call = located(ast.parse(f"__assay__.enter({number})").body[0], node.body[0])
                node.body.insert(int(ast.get_docstring(node) is not None), call)
                node.decorator_list.append(located(ast.parse(f"__assay__.define({number})", mode="eval").body, node))
        original, resolve = SourceFileLoader.get_code, os.path.realpath
        names = {os.path.basename(path) for path in self.trees}

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if loader.path.rpartition("/")[2] in names and (tree := self.trees.get(resolve(loader.path))) and tree.body:
                return compile(tree, loader.path, "exec", dont_inherit=True)
            return original(loader, name)

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
        vars(builtins)["__assay__"] = self

    def start_test(self, test: str) -> None:
        self.test, self.counts = test, {}

    def define(self, number: int) -> Callable[[Any], Any]:
        def keep(function: Any) -> Any:
            self.entries[number].function = function
            return function

        return keep

    def enter(self, number: int) -> None:
        entry, listener = self.entries[number], self.listener
        self.entered.add(entry.key)
        if not listener or not self.test or self.getpid() != self.pid:
            return
        ordinal = self.counts[entry.key] = self.counts.get(entry.key, 0) + 1
        frame, latest = sys._getframe(1), entry.function
        variables = dict(frame.f_locals)
        # A nested function is made many times, each with variables of its own.
        cells = tuple(CellType(variables[n]) if n in variables else CellType() for n in frame.f_code.co_freevars)
        function = FunctionType(frame.f_code, frame.f_globals, None, latest.__defaults__, cells)
        function.__kwdefaults__ = latest.__kwdefaults__
        self.listener = None
        try:
            listener(entry, ordinal, function, variables)
        finally:
            self.listener = listener
