"""Moves functions into and out of classes."""

from __future__ import annotations

import ast
import re

from . import imports, move, references
from .imports import Import
from .project import Project, matches
from .rename import unexport
from .scopes import Imported
from .source import FUNCTIONS, Edit, Source, StepError


def move_into_class(project: Project, target: str, to: str, *, doc: str = "") -> None:
    """Makes the functions path:a,b static methods. A new class takes the place of the last one."""
    home, listed = project.locate(target)
    names = [name.strip() for name in listed.split(",")]
    for name in names:
        if "." in name or not all(isinstance(s, FUNCTIONS) for s in home.find(name)):
            raise StepError(f"{name} is not a top-level function")
    exists = bool(move.statements(home, [to]))
    if exists and not isinstance(home.find_one(to), ast.ClassDef):
        raise StepError(f"{to} is not a class")
    for name in names:
        for source, found in references.find(project, home, name):
            qualify(project, source, found, name, to)

    functions = move.statements(home, names)
    methods = "\n".join(static(home, function) for function in functions)
    if exists:
        home.paste(home.lines(home.find_one(to)).end, methods, 1)
    else:
        docstring = f'    """{doc}"""\n\n' if doc else ""
        home.paste(home.lines(functions[-1]).end, f"class {to}:\n{docstring}{methods}", 2)
    move.cut(home, names)


def static(source: Source, function: ast.stmt) -> str:
    code = source.reindented(function, "    ")
    return re.sub(r"(?m)^(?=    (@|def |async ))", "    @staticmethod\n", code, count=1)


def qualify(project: Project, source: Source, found: list[references.Reference], name: str, owner: str) -> None:
    """Has one file reach a function through its class."""
    edits, stale, listed = [], [], references.exports(source)
    for node, _ in found:
        if isinstance(node, Imported):
            stale.append(imports.describe(project, source, node))
        elif isinstance(node, ast.Name):
            edits.append(source.replacing(node, f"{owner}.{name}"))
        elif isinstance(node, ast.Constant) and (holder := references.holder(source, node)):
            edits.append(Edit(source.end(holder), source.end(holder), f".{owner}"))
        elif node not in listed:
            edits += references.respelt(source, node, name, f"{owner}.{name}")
    source.edit(*edits)
    if any(c.value == name for c in listed):
        move.export(source, owner)
        unexport(source, name)
    for i in stale:
        imports.repoint(project, source, i, Import(i.module, owner, owner if i.asname == name else None))


def move_out_of_class(project: Project, target: str, *, skip: list[str]) -> None:
    """Makes a method that does not use self a function, before its class."""
    home, qualified = project.locate(target)
    owner, _, name = qualified.rpartition(".")
    method = home.find_one(qualified)
    if not owner or not isinstance(method, FUNCTIONS):
        raise StepError(f"{qualified} is not a method")
    if name in home.scopes.module.bindings:
        raise StepError(f"{home.path} has another {name}")
    for source, found in references.find(project, home, qualified):
        uses = [r.node for r in found if isinstance(r.node, ast.Attribute) and not matches(source.path, skip)]
        source.edit(*(source.replacing(node, name) for node in uses))
        if uses and source is not home:
            relative = bool(imports.prefers_relative(project, source))
            imports.add(project, source, Import(project.module(home.path), name), relative)

    function = Source(home.path, home.reindented(home.find_one(qualified), "").encode())
    drop_receiver(function)
    home.cut(home.find_one(qualified))
    move.paste(home, function.text, owner.partition(".")[0])


def drop_receiver(source: Source) -> None:
    function = source.tree.body[0]
    assert isinstance(function, FUNCTIONS)
    marks = [d for d in function.decorator_list if source.code(d) in ("staticmethod", "classmethod")]
    edits = [Edit(source.line_start(source.start(d)), source.line_end(source.end(d))) for d in marks]
    if "staticmethod" not in map(source.code, marks):
        receiver = [*function.args.posonlyargs, *function.args.args][0]
        if any(receiver in source.scopes.bindings(n) for n in source.scopes.names):
            raise StepError(f"{function.name} uses {receiver.arg}; replace those uses first")
        separator = re.compile(r"\s*,?\s*").match(source.text, source.end(receiver))
        assert separator
        edits.append(Edit(source.start(receiver), separator.end()))
    source.edit(*edits)
