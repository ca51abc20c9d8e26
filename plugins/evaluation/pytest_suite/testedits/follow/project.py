"""Finds what a dotted name stands for in one tree, without importing anything."""

from __future__ import annotations

import ast
import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Union

from .syntax import DEFINITIONS, FUNCTIONS, Path, bag, chain, is_prose, last_name, mentions, parse, read, walk

MAX_HOPS = 20


@dataclass(frozen=True)
class Def:
    """A module, class, function or value. Its place identifies it on both trees."""

    file: str
    qualname: Path
    kind: str = field(compare=False)
    node: ast.AST = field(compare=False, repr=False)

    @property
    def name(self) -> str:
        if self.qualname:
            return self.qualname[-1]
        return posixpath.basename(self.file.removesuffix(".py").removesuffix("/__init__"))

    @cached_property
    def bag(self) -> Counter[str]:
        return bag(walk([self.node], is_prose))

    @cached_property
    def mentions(self) -> set[str]:
        return mentions(walk([self.node], is_prose))

    @cached_property
    def members(self) -> dict[str, Def]:
        found: dict[str, Def] = {}

        def add(name: str, kind: str, node: ast.AST) -> None:
            found[name] = Def(self.file, (*self.qualname, name), kind, node)

        if not isinstance(self.node, (ast.Module, ast.ClassDef)):
            return found
        if self.kind == "class":
            for target, value in assignments(walk(self.node.body)):
                if isinstance(target, ast.Attribute) and last_name(target.value) == "self" and target.attr not in found:
                    add(target.attr, "value", value)
        for statement in statements(self.node.body):
            if isinstance(statement, DEFINITIONS):
                add(statement.name, "function" if isinstance(statement, FUNCTIONS) else "class", statement)
            for target, value in assignments([statement]):
                if isinstance(target, ast.Name):
                    add(target.id, "value", value)
        return found

    def descendants(self) -> Iterator[Def]:
        for member in self.members.values():
            yield member
            yield from member.descendants()


# A definition of the project's, or the dotted name of something outside it.
Target = Union[Def, Path]


def assignments(nodes: Iterable[ast.AST]) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in nodes:
        if isinstance(node, ast.AnnAssign):
            yield node.target, node.value or node.annotation
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                for part in target.elts if isinstance(target, (ast.Tuple, ast.List)) else [target]:
                    yield part, node.value


def statements(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """Yields the statements that run in a scope, those under if and try too."""
    stack: list[ast.AST] = list(reversed(body))
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
            stack.extend(reversed(node.orelse))
        elif not isinstance(node, DEFINITIONS):
            stack.extend([c for c in ast.iter_child_nodes(node) if isinstance(c, (ast.stmt, ast.ExceptHandler))][::-1])


class Project:
    def __init__(self, root: str, twin: str, roots: list[str], tests: set[str]) -> None:
        """twin is the other tree, roots hold the top packages, and tests are not looked into."""
        self.root, self.twin, self.roots, self.tests = root, twin, roots, tests
        self._modules: dict[str, Def | None] = {}
        self._files: dict[Path, str | None] = {}
        self._imports: dict[str, dict[str, list[Path]]] = {}
        self._resolved: dict[Path, Target | None] = {}

    def module(self, file: str) -> Def | None:
        if file not in self._modules:
            parsed = parse(read(self.root, file))
            tree = parsed.tree if parsed else None
            if not tree and file.endswith("/__init__.py") and self._holds_code(posixpath.dirname(file)):
                tree = ast.Module([], [])
            self._modules[file] = Def(file, (), "module", tree) if tree else None
        return self._modules[file]

    def _holds_code(self, folder: str) -> bool:
        # Applying a patch may leave the folder of a moved package behind.
        return any(n.endswith(".py") for _, _, names in os.walk(os.path.join(self.root, folder)) for n in names)

    def file_of(self, path: Path) -> str | None:
        if path not in self._files:
            stems = [posixpath.join(root, *path) for root in self.roots]
            files = [s + end for s in stems for end in ("/__init__.py", ".py")]
            found = next((f for f in files if os.path.isfile(os.path.join(self.root, f))), None)
            self._files[path] = found or next((s + "/__init__.py" for s in stems if self._holds_code(s)), None)
        return self._files[path]

    def name_of(self, file: str) -> Path:
        root = max((r for r in self.roots if not r or file.startswith(r + "/")), key=len)
        return tuple(file[len(root) :].lstrip("/").removesuffix(".py").removesuffix("/__init__").split("/"))

    def origin(self, file: str, node: ast.ImportFrom) -> Path:
        """The absolute name of the module that a from-import in file reads."""
        module = tuple(node.module.split(".")) if node.module else ()
        if not node.level:
            return module
        package = self.name_of(posixpath.join(posixpath.dirname(file), "_.py"))
        return package[: -node.level] + module

    def imports(self, file: str) -> dict[str, list[Path]]:
        """What a module imports, by local name. Star imports are under "*"."""
        if file not in self._imports:
            found = self._imports[file] = {}
            module = self.module(file)
            for node in statements(module.node.body) if module and isinstance(module.node, ast.Module) else ():
                for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
                    path = tuple(alias.name.split("."))
                    local = alias.asname or path[0]
                    if isinstance(node, ast.ImportFrom):
                        path = self.origin(file, node) + (() if local == "*" else path)
                    elif not alias.asname:
                        path = path[:1]
                    found.setdefault(local, []).append(path)
        return self._imports[file]

    def resolve(self, path: Path, hops: int = 0) -> Target | None:
        """Returns None if the project lacks the name, as far as its text shows."""
        if path in self._resolved:
            return self._resolved[path]
        if not path or hops > MAX_HOPS:
            return None
        self._resolved[path] = None  # an import cycle ends here
        found = self._resolved[path] = self._resolve(path, hops + 1)
        return found

    def _resolve(self, path: Path, hops: int) -> Target | None:
        if not self.file_of(path[:1]):
            ends = (".py", "/__init__.py")
            gone = any(os.path.isfile(os.path.join(self.twin, r, path[0] + e)) for r in self.roots for e in ends)
            return None if gone else path
        size = self.module_length(path)
        file = self.file_of(path[:size]) or ""
        if file in self.tests:
            return path
        if size == len(path) and size > 1:
            # A package may hide a module behind a function of the same name.
            for source in self.imports(self.file_of(path[:-1]) or "").get(path[-1], ()):
                if source[:-1] == path:
                    return self.resolve(source, hops)
        current: Target | None = self.module(file)
        for name in path[size:]:
            if isinstance(current, tuple):
                current = (*current, name)
            elif current:
                current = self.member(current, name, hops)
        return current

    def module_length(self, path: Path) -> int:
        """How many leading parts of path name a module."""
        size = 1
        while size < len(path) and self.file_of(path[: size + 1]):
            size += 1
        return size

    def member(self, owner: Def, name: str, hops: int = 0) -> Target | None:
        if name in owner.members or hops > MAX_HOPS:
            return owner.members.get(name)
        if isinstance(owner.node, ast.ClassDef):
            for base in owner.node.bases:
                root, rest = chain(base)
                parent = self.resolve((*self.name_of(owner.file), last_name(root), *rest), hops + 1)
                if isinstance(parent, Def) and parent != owner and (found := self.member(parent, name, hops + 1)):
                    return found
        elif owner.kind == "module":
            imports = self.imports(owner.file)
            for source in imports.get(name, ()):
                if found := self.resolve(source, hops + 1):
                    return found
            for source in imports.get("*", ()):
                if isinstance(found := self.resolve((*source, name), hops + 1), Def):
                    return found
            if file := self.file_of((*self.name_of(owner.file), name)):
                return self.module(file)
        return None


def find_roots(trees: list[str], changed: list[str]) -> list[str]:
    """The folders that the project's packages are imported from."""

    def is_package(folder: str) -> bool:
        return any(os.path.isfile(os.path.join(tree, folder, "__init__.py")) for tree in trees)

    roots = [folder for folder in ("src", "lib") if not is_package(folder)] + [""]
    for folder in sorted({posixpath.dirname(file) for file in changed}):
        parts = folder.split("/")
        top = next((n for n in range(len(parts)) if is_package("/".join(parts[: n + 1]))), 0)
        if "/".join(parts[:top]) not in roots:
            roots.append("/".join(parts[:top]))
    return roots
