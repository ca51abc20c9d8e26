"""Ties each name in a file to the import that it comes from."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from .project import Def, Project
from .syntax import DEFINITIONS, FUNCTIONS, IMPORTS, Path, chain, own_nodes, parameters


@dataclass(eq=False)
class Import:
    """One name of an import statement."""

    statement: ast.Import | ast.ImportFrom
    # None for a name that a star brings in.
    alias: ast.alias | None
    local: str
    # "import a.b" loads a.b, but its local name stands for a.
    loads: Path
    path: Path


class Scope:
    def __init__(self, file: str, tree: ast.Module, project: Project) -> None:
        self.file, self.tree, self.project = file, tree, project
        self.imports: list[Import] = []
        # The imports that each use of a name may come from, the likeliest first.
        self.sources: dict[ast.AST, list[Import]] = {}
        # Names that the file neither imports nor defines.
        self.free: set[ast.AST] = set()
        # What the references that were made for this file stand for.
        self.made: dict[ast.AST, Path] = {}
        self.top = self._bind(tree.body)
        stack: list[tuple[ast.AST, ChainMap[str, list[Import]]]] = [(tree, ChainMap(self.top))]
        while stack:
            node, names = stack.pop()
            body: list[ast.AST] = []
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._use(node, names)
            elif isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef)):
                body = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
                if isinstance(node, ast.ClassDef):
                    # Methods do not see the names of their class.
                    inner = {name: found for name, found in self._bind(body).items() if found}
                else:
                    inner = {a.arg: [] for a in parameters(node.args)} | self._bind(body)
                stack.extend((child, names.new_child(inner)) for child in body)
            inside = set(body)
            stack.extend((child, names) for child in ast.iter_child_nodes(node) if child not in inside)

    def _bind(self, body: Iterable[ast.AST]) -> dict[str, list[Import]]:
        names: dict[str, list[Import]] = {}
        for node in own_nodes(body):
            if isinstance(node, DEFINITIONS):
                names.setdefault(node.name, [])
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.setdefault(node.id, [])
            elif isinstance(node, IMPORTS):
                for alias in node.names:
                    loads = path = tuple(alias.name.split("."))
                    local = alias.asname or loads[0]
                    if isinstance(node, ast.ImportFrom):
                        loads = path = self.project.origin(self.file, node) + (() if local == "*" else loads)
                    elif not alias.asname:
                        path = loads[:1]
                    self.imports.append(Import(node, alias, local, loads, path))
                    names.setdefault(local, []).append(self.imports[-1])
        return names

    def _use(self, node: ast.Name, names: ChainMap[str, list[Import]]) -> None:
        for star in self.top.get("*", ()) if node.id not in names else ():
            path = (*star.path, node.id)
            if isinstance(self.project.resolve(path), Def):
                self.imports.append(Import(star.statement, None, node.id, path, path))
                self.top[node.id] = [self.imports[-1]]
        if node.id not in names:
            self.free.add(node)
        elif found := names[node.id]:
            self.sources[node] = [i for i in reversed(found) if i.statement.lineno <= node.lineno] or found

    def path(self, node: ast.AST) -> Path | None:
        """The absolute dotted name of a reference that starts at an import."""
        root, rest = chain(node)
        if root in self.made:
            return self.made[root] + rest
        return self.sources[root][0].path + rest if root in self.sources else None

    def anchor(self, node: ast.AST) -> Import | None:
        """The import that a reference depends on most."""
        path = self.path(node) or ()
        found = self.sources.get(chain(node)[0])
        return max(found, key=lambda i: len(i.loads) * (path[: len(i.loads)] == i.loads)) if found else None

    @cached_property
    def paths(self) -> set[Path]:
        """Every dotted name that the file imports or refers to, with its prefixes."""
        found = {i.loads for i in self.imports} | {self.path(node) or () for node in ast.walk(self.tree)}
        return {path[:n] for path in found for n in range(1, len(path) + 1)}
