"""The repository's files and modules. A file is parsed only when a step needs it, and written only by save."""

from __future__ import annotations

import ast
import os
import re
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from .scopes import Imported
from .source import Source, StepError


def matches(path: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in patterns)


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        # Links are left out: an edit goes to the file itself, and never outside the tree.
        self.original = {
            os.path.join(folder, name)[len(str(root)) + 1 :]
            for folder, _, names in os.walk(root)
            if not f"{folder}/".startswith(f"{root}/.git/")
            for name in names
            if not os.path.islink(os.path.join(folder, name))
        }
        self.paths = set(self.original)
        self.sources: dict[str, Source] = {}
        self.modes: dict[str, int] = {}

    def source(self, path: str) -> Source:
        if path not in self.paths:
            raise StepError(f"there is no file {path}")
        if path not in self.sources:
            self.sources[path] = Source(path, (self.root / path).read_bytes())
        return self.sources[path]

    def locate(self, target: str) -> tuple[Source, str]:
        path, _, name = target.partition(":")
        if not name:
            raise StepError(f"{target} names no definition; write path:name")
        return self.source(path), name

    def create(self, path: str, content: bytes = b"") -> Source:
        full = self.root / path
        if full.resolve() != full or not full.is_relative_to(self.root) or str(PurePosixPath(path)) != path:
            raise StepError(f"{path} is not a plain path inside the repository")
        if path in self.paths or full.is_dir():
            raise StepError(f"{path} exists already")
        self.paths.add(path)
        self.sources[path] = Source(path, content)
        self.__dict__.pop("modules", None)
        return self.sources[path]

    def remove(self, path: str) -> None:
        self.source(path)
        self.paths.remove(path)
        del self.sources[path]
        self.__dict__.pop("modules", None)

    def changed(self) -> list[Source]:
        return [
            source
            for path, source in sorted(self.sources.items())
            if path not in self.original or source.content() != (self.root / path).read_bytes()
        ]

    def save(self) -> None:
        for source in self.changed():
            (self.root / source.path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / source.path).write_bytes(source.content())
            if source.path in self.modes:
                (self.root / source.path).chmod(self.modes[source.path])
        for path in self.original - self.paths:
            (self.root / path).unlink()

    def mentioning(self, name: str, pattern: str = "") -> list[Source]:
        """The Python files whose text has the name, and matches the pattern."""
        search = re.compile(pattern or rf"\b{re.escape(name)}\b").search
        sources = (self.source(path) for path in sorted(self.paths) if path.endswith(".py"))
        return [s for s in sources if name in s.text and search(s.text) and s.parses()]

    def module(self, path: str) -> str:
        """A file's dotted name, counted from its outermost package."""
        parts = path.removesuffix(".py").split("/")
        packages = (i for i in range(len(parts) - 1) if "/".join([*parts[: i + 1], "__init__.py"]) in self.paths)
        return ".".join(parts[next(packages, 0) :]).removesuffix(".__init__")

    def package(self, path: str) -> str:
        return self.module(path) if path.endswith("/__init__.py") else self.module(path).rpartition(".")[0]

    @cached_property
    def modules(self) -> dict[str, str]:
        """Each module's path. Of two with one name, the shorter path wins over a fixture's."""
        paths = sorted((p for p in self.paths if p.endswith(".py")), key=lambda p: (-len(p), p))
        return {self.module(path): path for path in paths}

    def from_module(self, source: Source, statement: ast.ImportFrom) -> str:
        """The absolute name of the module that a statement imports from."""
        package = self.package(source.path).split(".")
        base = package[: len(package) - statement.level + 1] if statement.level else []
        return ".".join(filter(None, [*base, statement.module]))

    def imported(self, source: Source, i: Imported) -> str:
        """The dotted name of what an import binds."""
        if isinstance(i.statement, ast.ImportFrom):
            return f"{self.from_module(source, i.statement)}.{i.alias.name}"
        return i.alias.name if i.alias.asname else i.name

    def meanings(self, source: Source, node: ast.expr) -> list[str]:
        """The dotted names that a name, or a chain of attributes, may stand for."""
        if isinstance(node, ast.Attribute):
            return [f"{base}.{node.attr}" for base in self.meanings(source, node.value)]
        if not isinstance(node, ast.Name):
            return []
        if source.scopes.owner(node) is source.scopes.module:
            return [f"{self.module(source.path)}.{node.id}"]
        return [self.imported(source, b) for b in source.scopes.bindings(node) if isinstance(b, Imported)]

    def trail(self, dotted: str) -> list[str]:
        """A dotted name, and each that it becomes as imports and re-exports are followed."""
        trail = [dotted]
        for name in trail:
            parts = name.split(".")
            cut = next((i for i in range(len(parts), 0, -1) if ".".join(parts[:i]) in self.modules), len(parts))
            if cut == len(parts) or not (source := self.source(self.modules[".".join(parts[:cut])])).parses():
                continue
            bindings = source.scopes.module.bindings
            for b in bindings.get(parts[cut]) or bindings.get("*", []):
                if isinstance(b, Imported):
                    step = ".".join([self.imported(source, b).replace("*", parts[cut]), *parts[cut + 1 :]])
                    # The limit ends a chain that grows, as when a package imports a name from its namesake.
                    if step not in trail and len(trail) < 50:
                        trail.append(step)
        return trail
