"""Steps on whole files."""

from __future__ import annotations

import ast
import re
import textwrap

from . import imports, move, references
from .imports import Import
from .project import Project
from .source import Edit, Source, StepError, defined_names, is_text


def create(project: Project, path: str, text: str) -> None:
    project.create(path, textwrap.dedent(text).lstrip("\n").encode())


def move_file(project: Project, path: str, to: str) -> None:
    """Renames a file. If it is a module, what names it follows."""
    home = project.source(path)
    destination = project.create(to)
    if path.endswith(".py"):
        follow(project, home, destination)
        if project.package(path) != project.package(to):
            statements = dict.fromkeys(i.statement for i in home.scopes.imports)
            relative = [s for s in statements if isinstance(s, ast.ImportFrom) and s.level]
            spelt = [imports.spell_module(project, destination, project.from_module(home, s), True) for s in relative]
            home.edit(*(origin_edit(home, s, module) for s, module in zip(relative, spelt)))
    project.sources[to] = Source(to, home.content())
    if path in project.original:
        project.modes[to] = (project.root / path).stat().st_mode
    project.remove(path)


def merge_module(project: Project, path: str, into: str, *, before: str = "") -> None:
    """Moves all of a module to the end of another, or before one of its definitions, and deletes it."""
    home = project.source(path)
    destination = project.source(into) if into in project.paths else project.create(into)
    if home is destination:
        raise StepError("a module cannot be merged into itself")
    names = [n for s in home.tree.body for n in defined_names(s) if n != "__all__"]
    for name in dict.fromkeys(names):
        if name in destination.text:
            move.follow(project, home, name, destination, False)
    follow(project, home, destination)
    for i in [imports.describe(project, destination, i) for i in destination.scopes.imports]:
        if i.module == project.module(into):
            imports.repoint(project, destination, i, None)

    # What both have word for word, such as a logger, is needed once.
    present = {ast.dump(s) for s in destination.tree.body}
    left = [
        s
        for s in home.tree.body
        if isinstance(s, (ast.Import, ast.ImportFrom))
        or (s is home.tree.body[0] and is_text(s))
        or "__all__" in defined_names(s)
        or ast.dump(s) in present
    ]
    moved = [s for s in home.tree.body if s not in left]
    for name in (name for s in moved for name in defined_names(s)):
        if name in destination.scopes.module.bindings:
            raise StepError(f"{into} has another {name}")
    needed = [(imports.describe(project, home, i), "") for i in home.scopes.imports if i.statement in left]
    move.bring(project, home, [need for need in needed if need[0].module != project.module(into)], destination)
    rest = Source(path, home.content())
    # What precedes the first moved statement is not cut, or its comment would pass for the file's licence.
    first = home.tree.body.index(moved[0]) if moved else len(home.tree.body)
    for index in reversed([n for n in map(home.tree.body.index, left) if n > first]):
        rest.cut(rest.tree.body[index])
    move.paste(destination, rest.text[rest.lines(rest.tree.body[first]).start :] if moved else "", before)
    for entry in references.exports(home):
        move.export(destination, str(entry.value))
    project.remove(path)


def origin_edit(source: Source, statement: ast.ImportFrom, module: str) -> Edit:
    match = re.compile(r"from\s*([\w.]+)").match(source.text, source.start(statement))
    assert match
    return Edit(*match.span(1), module)


def follow(project: Project, home: Source, destination: Source) -> None:
    """Has every import, attribute and dotted string that names one module name another."""
    old, new = project.module(home.path), project.module(destination.path)
    package, _, stem = old.rpartition(".")
    new_package, _, new_stem = new.rpartition(".")
    last = package.rpartition(".")[2]
    # A stem such as "data" is in most files, and parsing them all would take too long.
    mention = rf"{last}\.{stem}\b|from\s*\.+{stem}\b|({last}|\.)\s+import\s+(\([^)]*|.*)\b{stem}\b" if package else ""
    for source in project.mentioning(stem, mention):
        scopes, edits, changes = source.scopes, [], []
        # The new name may be taken, and then the old one stays as an alias.
        taken = new_stem in scopes.bound and not imports.occurrences(project, source, Import(new_package, new_stem))
        for i in scopes.imports:
            found = imports.describe(project, source, i)
            if isinstance(i.statement, ast.ImportFrom) and found.module == old:
                spelling = imports.spell_module(project, source, new, imports.is_relative(i.statement))
                edits.append(origin_edit(source, i.statement, spelling))
            elif found[:2] == ("", old):
                changes.append((found, found._replace(name=new)))
                uses = [n for n in scopes.names if n.id == old and not found.asname and i in scopes.bindings(n)]
                edits += [source.replacing(n, new) for n in uses]
            elif found[:2] == (package, stem):
                asname = found.asname or (stem if taken else None)
                changes.append((found, Import(new_package, new_stem, asname)))
                uses = [n for n in scopes.names if n.id == stem and not asname and i in scopes.bindings(n)]
                edits += [source.replacing(n, new_stem) for n in uses]
        for node in (a for a in scopes.attributes if a.attr == stem):
            if any(package in project.trail(meaning) for meaning in project.meanings(source, node.value)):
                same = package == new_package
                edits += references.respelt(source, node, stem, new_stem) if same else [source.replacing(node, new)]
        for string in scopes.strings:
            if package and re.fullmatch(rf"{re.escape(old)}([.:][\w.]+)?", str(string.value)):
                edits += references.respelt(source, string, old, new)
        source.edit(*edits)
        for before, after in changes:
            imports.repoint(project, source, before, after)
