"""Finds what refers to a definition."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .project import Project
from .scopes import Imported
from .source import Edit, Source, word


class Reference(NamedTuple):
    node: Imported | ast.expr
    # The dotted names that lead from it to the definition. For a member it is empty.
    trail: list[str]


def exports(source: Source) -> list[ast.Constant]:
    """The entries of __all__."""
    names = [n for n in source.scopes.module.bindings.get("__all__", []) if isinstance(n, ast.Name)]
    return [c for n in names for c in ast.walk(source.scopes.parents[n]) if isinstance(c, ast.Constant)]


def holder(source: Source, string: ast.Constant) -> ast.expr | None:
    """The object whose attribute a string names, as in patch.object(module, "name")."""
    call = source.scopes.parents[string]
    if isinstance(call, ast.Call) and call.args[1:2] == [string]:
        if re.search(r"(\.object|(get|set|has|del)attr|\.spy)$", source.code(call.func)):
            return call.args[0]
    return None


def candidates(project: Project, source: Source, name: str) -> Iterator[tuple[Imported | ast.expr, list[str]]]:
    """What is spelt like the name, with the dotted names that it stands for."""
    scopes = source.scopes
    imports = [i for i in source.scopes.imports if i.alias.name == name]
    yield from ((i, [project.imported(source, i)]) for i in imports)
    spellings = {name, *(i.name for i in imports)}
    yield from ((n, project.meanings(source, n)) for n in scopes.names if n.id in spellings)
    yield from ((a, project.meanings(source, a)) for a in scopes.attributes if a.attr == name)
    for string in scopes.strings:
        text = str(string.value)
        if text == name and (owner := holder(source, string)):
            yield string, [f"{base}.{name}" for base in project.meanings(source, owner)]
        elif text == name and string in exports(source):
            yield string, [f"{project.module(source.path)}.{name}"]
        elif name in text and (match := re.fullmatch(rf"([\w.]+)[.:]{name}(\.[\w.]+)?", text)):
            yield string, [f"{match[1]}.{name}"]
        elif name in text and word(name).search(text) and in_annotation(source, string):
            yield string, [f"{project.module(source.path)}.{name}"]


def in_annotation(source: Source, node: ast.AST) -> bool:
    chain = [node, *source.scopes.ancestors(node)]
    return any(
        inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None))
        for inner, outer in zip(chain, chain[1:])
    )


def find(project: Project, home: Source, name: str) -> list[tuple[Source, list[Reference]]]:
    """The references to a definition, by file. Types are unknown, so any attribute of a member's name counts."""
    last, goal = name.rpartition(".")[2], f"{project.module(home.path)}.{name}"
    result = []
    for source in project.mentioning(last):
        found = []
        for node, meanings in candidates(project, source, last):
            if "." in name:
                if isinstance(node, ast.Attribute) or (isinstance(node, ast.Constant) and node not in exports(source)):
                    found.append(Reference(node, []))
            elif trails := [t for t in map(project.trail, meanings) if goal in t]:
                found.append(Reference(node, trails[0][: trails[0].index(goal) + 1]))
        if found:
            result.append((source, found))
    return result


def respelt(source: Source, node: ast.expr, old: str, new: str) -> list[Edit]:
    """The edits that put new for old in a name, in an attribute, or in a string."""
    if isinstance(node, ast.Attribute):
        return [Edit(source.end(node) - len(old), source.end(node), new)]
    found = [Edit(*m.span(), new) for m in word(old).finditer(source.text, source.start(node), source.end(node))]
    # In the path "app.task.task", the module keeps its name.
    return found if in_annotation(source, node) else found[-1:]


def is_used(source: Source, i: Imported) -> bool:
    """Whether anything in the file needs an import."""
    spelling = i.alias.asname or i.alias.name
    scopes = source.scopes
    return (
        any(n.id == i.name and i in scopes.bindings(n) and begins(scopes.dotted(n), spelling) for n in scopes.names)
        or any(c.value == spelling for c in exports(source))
        or any(
            word(spelling).search(str(s.value)) and in_annotation(source, s)
            for s in scopes.strings
            if spelling in str(s.value)
        )
        or bool(re.search(rf"# type:.*\b{re.escape(spelling)}\b", source.text))
    )


def begins(dotted: str, prefix: str) -> bool:
    return f"{dotted}.".startswith(f"{prefix}.")
