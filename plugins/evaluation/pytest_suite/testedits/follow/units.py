"""Cuts test files into units, and finds each unit's counterpart in the patch."""

from __future__ import annotations

import ast
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from .project import Project
from .refactoring import Refactoring
from .scope import Import, Scope
from .syntax import DEFINITIONS, IMPORTS, Parsed, Path, bag, is_prose, likeness, walk

MIN_SCORE = 0.75
MAX_COMPARISONS = 250_000


@dataclass(eq=False)
class Unit:
    """A function or a method, or the rest of a class or of a module."""

    file: TestFile
    qualname: Path
    node: ast.AST

    @property
    def name(self) -> str:
        return self.qualname[-1] if self.qualname else ""

    def excludes(self, node: ast.AST) -> bool:
        return node in self.file.unit_nodes or isinstance(node, IMPORTS) or is_prose(node)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(walk([self.node], self.excludes))

    @cached_property
    def imports(self) -> list[Import]:
        own = {child for node in self.nodes for child in ast.iter_child_nodes(node) if isinstance(child, IMPORTS)}
        return [item for item in self.file.scope.imports if item.statement in own]

    @cached_property
    def bag(self) -> Counter[str]:
        # A class is known by its methods.
        return bag(walk([self.node], is_prose) if isinstance(self.node, ast.ClassDef) else self.nodes)


class TestFile:
    def __init__(self, path: str, parsed: Parsed, project: Project) -> None:
        self.path, self.parsed = path, parsed
        self.scope = Scope(path, parsed.tree, project)
        self.units: dict[Path, Unit] = {}
        self._add((), parsed.tree)
        self.unit_nodes = {unit.node for unit in self.units.values()}

    def _add(self, qualname: Path, node: ast.AST) -> None:
        while qualname in self.units:  # a second definition of the name
            qualname = (*qualname[:-1], qualname[-1] + "'")
        self.units[qualname] = Unit(self, qualname, node)
        for child in node.body if isinstance(node, (ast.Module, ast.ClassDef)) else ():
            if isinstance(child, DEFINITIONS):
                self._add((*qualname, child.name), child)


def pair(old: dict[str, TestFile], new: dict[str, TestFile], source: Refactoring) -> dict[Unit, Unit]:
    """Maps the baseline's units to the patch's, through moves and renames."""
    pairs = {
        unit: new[path].units[name]
        for path, file in old.items()
        for name, unit in file.units.items()
        if path in new and name in new[path].units
    }
    taken = set(pairs.values())
    lost = [u for file in old.values() for u in file.units.values() if u.qualname and u not in pairs]
    spare = [u for file in new.values() for u in file.units.values() if u.qualname and u not in taken]

    def score(a: Unit, b: Unit) -> float:
        if isinstance(a.node, ast.ClassDef) != isinstance(b.node, ast.ClassDef):
            return 0
        named = a.name == b.name or source.renamed(a.name, b.name)
        beside = a.file.path == b.file.path
        return likeness(a.bag, b.bag) + 0.5 * named + 0.1 * beside + 0.1 * (a.qualname[:-1] == b.qualname[:-1])

    def match(candidates: list[tuple[Unit, Unit]]) -> None:
        for points, a, b in sorted(((score(a, b), a, b) for a, b in candidates), key=lambda c: -c[0]):
            if points >= MIN_SCORE and a not in pairs and b not in taken:
                pairs[a] = b
                taken.add(b)

    by_name: dict[Path, list[Unit]] = {}
    for unit in spare:
        by_name.setdefault(unit.qualname, []).append(unit)
    match([(a, b) for a in lost for b in by_name.get(a.qualname, ())])
    lost, spare = [u for u in lost if u not in pairs], [u for u in spare if u not in taken]
    if len(lost) * len(spare) <= MAX_COMPARISONS:
        match([(a, b) for a in lost for b in spare])

    added = [file.units[()] for path, file in new.items() if path not in old]
    for file in old.values():
        top = file.units[()]
        if top not in pairs:
            homes = Counter(pairs[u].file for u in file.units.values() if u in pairs)
            alike = [u for u in added if top.bag and likeness(top.bag, u.bag) >= MIN_SCORE]
            if homes:
                pairs[top] = homes.most_common(1)[0][0].units[()]
            elif alike and len(file.units) == 1:
                pairs[top] = max(alike, key=lambda u: likeness(top.bag, u.bag))
    return pairs


def is_dissolved(unit: Unit, pairs: dict[Unit, Unit]) -> bool:
    """Whether a class's methods went to one that inherits all that it did. Each method then answers for itself."""

    def bases(owner: Unit) -> set[str]:
        return set(map(ast.dump, getattr(owner.node, "bases", ())))

    heirs = [pairs[u] for u in unit.file.units.values() if u.qualname[:-1] == unit.qualname and u in pairs]
    return any(bases(unit) <= bases(heir.file.units[heir.qualname[:-1]]) for heir in heirs)
