"""Finds the names that an accepted edit may have changed in the ids of parametrized tests."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .draft import Draft
from .syntax import DEFINITIONS, FUNCTIONS, last_name, string, walk
from .units import Unit


def id_renames(draft: Draft) -> Iterator[dict[str, str]]:
    """Yields each rename with the name of the test that it is for, or "" if it may be for any."""
    if not draft.spellings:
        return
    units = draft.file.units
    values: dict[str, list[ast.AST]] = {}
    for unit in units.values():
        if isinstance(unit.node, FUNCTIONS):
            values.setdefault(unit.name, []).append(unit.node)
            continue
        for node in unit.nodes:
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                values.setdefault(last_name(target), []).append(node.value)

    for unit in units.values():
        if not isinstance(unit.node, FUNCTIONS):
            continue
        is_test = unit.name.startswith("test")
        roots = _decorators(unit) + values.get("pytestmark", []) * is_test
        if unit.name == "pytest_generate_tests":
            roots = [unit.node]
        nodes = _reach(roots, values)
        # A word that the baseline's cases hold anyway cannot be told from a renamed one.
        kept = [n for n in nodes if n not in draft.spellings]
        taken = {string(n) or last_name(n) for n in kept}
        for old, new in dict.fromkeys(pair for node in nodes for pair in draft.spellings.get(node, ())):
            if old != new and new not in taken:
                yield {"file": draft.file.path, "test": unit.name if is_test else "", "old": old, "new": new}


def _decorators(unit: Unit) -> list[ast.AST]:
    """The decorators of a function and of its classes, but for those that cannot give it cases."""
    owners = [unit.file.units[unit.qualname[:n]].node for n in range(1, len(unit.qualname) + 1)]
    found = [d for node in owners if isinstance(node, DEFINITIONS) for d in node.decorator_list]
    return [d for d in found if not isinstance(d, ast.Call) or _gives_cases(d)]


def _gives_cases(call: ast.Call) -> bool:
    return last_name(call.func) == "parametrize" or any(keyword.arg == "params" for keyword in call.keywords)


def _reach(roots: list[ast.AST], values: dict[str, list[ast.AST]]) -> list[ast.AST]:
    """The nodes under roots, and under the variables and functions that those name."""
    found: list[ast.AST] = []
    seen: set[str] = set()
    while roots:
        nodes = list(walk(roots))
        found += nodes
        names = {node.id for node in nodes if isinstance(node, ast.Name)} - seen
        seen |= names
        roots = [value for name in sorted(names) for value in values.get(name, ())]
    return found
