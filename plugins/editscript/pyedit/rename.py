"""Steps that change what a definition is called."""

from __future__ import annotations

import ast
import re

from . import imports, references
from .project import Project, matches
from .scopes import Imported
from .source import DEFINITIONS, Edit, Source, StepError, defined_names, word


def name_edit(source: Source, statement: ast.stmt, old: str, new: str) -> Edit:
    prefix = r"(?:def|class)\s+" if isinstance(statement, DEFINITIONS) else r"\b"
    match = re.compile(rf"{prefix}({old})\b").search(source.text, source.start(statement))
    assert match
    return Edit(*match.span(1), new)


def rename(project: Project, target: str, to: str, *, alias_in: list[str], skip: list[str]) -> None:
    """Renames a definition. The files of alias_in import it under its old name, and their users keep that."""
    home, name = project.locate(target)
    owner, _, old = name.rpartition(".")
    definitions = home.find(name)
    if not to.isidentifier():
        raise StepError(f"{to!r} is not a name")
    aliased = {f"{project.module(project.source(path).path)}.{old}" for path in alias_in}
    edits: dict[Source, list[Edit]] = {home: [name_edit(home, s, old, to) for s in definitions]}
    for source, found in references.find(project, home, name):
        for node, trail in [] if matches(source.path, skip) else found:
            if isinstance(node, Imported):
                if not aliased.intersection(trail):
                    asname = node.name if source.path in alias_in or node.name != old else node.alias.asname and to
                    text = imports.Import("", to, asname).alias()
                    edits.setdefault(source, []).append(source.replacing(node.alias, text))
            elif not aliased.intersection(trail):
                edits.setdefault(source, []).extend(references.respelt(source, node, old, to))
            if isinstance(node, ast.Name) and node.id == old and to in source.scopes.names[node].bindings:
                raise StepError(f"{source.path}:{node.lineno} has another {to}")
    if not owner:
        for statement in (n for n in ast.walk(home.tree) if isinstance(n, ast.Global) and old in n.names):
            edits[home].append(name_edit(home, statement, old, to))
    else:
        for source in project.mentioning(old):
            classes = [n for n in ast.walk(source.tree) if isinstance(n, ast.ClassDef)]
            for member in (s for c in classes for s in c.body if not matches(source.path, skip)):
                if old in defined_names(member):
                    edits.setdefault(source, []).append(name_edit(source, member, old, to))
            # A class's own body names a member without a receiver, as in @name.setter.
            for node in (n for n in source.scopes.names if n.id == old and not matches(source.path, skip)):
                if source.scopes.owner(node).node in classes:
                    edits.setdefault(source, []).append(source.replacing(node, to))
    if to in (n for s in getattr(home.scopes.parents[definitions[0]], "body", []) for n in defined_names(s)):
        raise StepError(f"{home.path} has another {to}")
    for source, changes in edits.items():
        source.edit(*changes)


def merge(project: Project, target: str, into: str) -> None:
    """Deletes a definition, and has its references name another one of the same module."""
    home, old = project.locate(target)
    home.find(into)
    if "." in old + into or not home.find(old):
        raise StepError("only top-level definitions can be merged")
    for source, found in references.find(project, home, old):
        listed = references.exports(source)
        twice = [c for c in listed if c.value == old and any(other.value == into for other in listed)]
        nodes = [r.node for r in found if isinstance(r.node, ast.expr) and r.node not in twice]
        stale = [imports.describe(project, source, r.node) for r in found if isinstance(r.node, Imported)]
        defining = [n for n in nodes if source is home and isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
        source.edit(*(e for n in nodes if n not in defining for e in references.respelt(source, n, old, into)))
        if twice:
            unexport(source, old)
        for i in stale:
            imports.repoint(project, source, i, i._replace(name=into, asname=into if i.asname == old else i.asname))
    for _ in home.find(old):
        home.cut(home.find(old)[0])


def unexport(source: Source, name: str) -> bool:
    """Takes a name out of __all__, and returns whether it was there."""
    for entry in references.exports(source):
        if entry.value == name:
            holder = source.scopes.parents[entry]
            items = getattr(holder, "elts", [entry])
            if isinstance(holder, ast.Tuple) and len(items) == 2:
                source.edit(source.replacing(holder, f"({source.code(items[items[0] is entry])},)"))
            else:
                source.edit(imports.without(source, items, items.index(entry)))
            return True
    return False


def replace_word(project: Project, files: list[str], old: str, new: str, *, code: bool = False) -> None:
    """Replaces a whole word. In Python files it does so only in comments and strings, unless code is set."""
    for pattern in files:
        count = 0
        for source in (project.source(path) for path in sorted(project.paths) if matches(path, [pattern])):
            found = list(word(old).finditer(source.text)) if old in source.text and "\0" not in source.text else []
            if found and source.path.endswith(".py") and not code and source.parses():
                found = [m for m in found if in_prose(source, m.start())]
            source.edit(*(Edit(*m.span(), new) for m in found))
            count += len(found)
        if not count:
            raise StepError(f"{pattern} does not have the word {old!r}")


def in_prose(source: Source, offset: int) -> bool:
    line = source.text.count("\n", 0, offset) + 1
    near = [s for s in source.scopes.strings if s.lineno <= line <= (s.end_lineno or 0)]
    spans = [range(source.start(s), source.end(s)) for s in near]
    marks = [n for n in range(source.line_start(offset), offset) if source.text[n] == "#"]
    return any(offset in span for span in spans) or any(all(n not in span for span in spans) for n in marks)
