"""Steps at a place in one file: a definition, an anchor, or its imports."""

from __future__ import annotations

import ast
import re
import textwrap

from . import imports, references
from .project import Project
from .source import DEFINITIONS, FUNCTIONS, Edit, Source, StepError, is_text


def place(project: Project, where: str) -> tuple[Source, ast.stmt | None]:
    path, _, name = where.partition(":")
    source = project.source(path)
    return source, source.find_one(name) if name else None


def anchors(project: Project, where: str, anchor: str, count: int = 1, through: str = "") -> list[Edit]:
    """The spans of an anchor, which must occur count times. Any white space in it matches any other."""
    source, definition = place(project, where)
    start, end, _ = source.lines(definition) if definition else Edit(0, len(source.text))

    def pattern(text: str) -> re.Pattern[str]:
        if not text.strip():
            raise StepError("an anchor is empty")
        return re.compile(r"\s+".join(map(re.escape, text.split())))

    found = list(pattern(anchor).finditer(source.text, start, end))
    if not found:
        raise StepError(f"the anchor {anchor!r} is not in {where}")
    if len(found) != count:
        lines = ", ".join(str(source.text.count("\n", 0, m.start()) + 1) for m in found)
        raise StepError(f"the anchor {anchor!r} is in {where} {len(found)} times, not {count}: on lines {lines}")
    spans = []
    for match in found:
        last = pattern(through).search(source.text, match.end(), end) if through else match
        if not last:
            raise StepError(f"{through!r} does not follow the anchor {anchor!r} in {where}")
        spans.append(Edit(match.start(), last.end()))
    return spans


def block(code: str, indentation: str) -> str:
    return textwrap.indent(textwrap.dedent(code).strip("\n").rstrip(" "), indentation).rstrip("\n")


def replace(project: Project, where: str, old: str, new: str, *, through: str = "", count: int = 1) -> None:
    """Replaces an anchor, or all from it through a second one. Further lines are indented as its line is."""
    source, edits = place(project, where)[0], []
    for start, end, _ in anchors(project, where, old, count, through):
        indentation = source.indentation(start)
        lines = Edit(source.line_start(start), source.line_end(end))
        if not new and source.text[lines.start : lines.end].strip() == source.text[start:end]:
            edits.append(lines)
        else:
            edits.append(Edit(start, end, block(new, indentation).removeprefix(indentation) if "\n" in new else new))
    source.edit(*edits)


def insert(project: Project, where: str, code: str, *, at: str, anchor: str = "") -> None:
    """Inserts lines at the "start" or "end" of a body, or "before" or "after" a definition or an anchor's line."""
    source, definition = place(project, where)
    python = source.path.endswith(".py")
    if at in ("before", "after") and anchor:
        start, end, _ = anchors(project, where, anchor)[0]
        offset = source.line_start(start) if at == "before" else source.line_end(end - 1)
        indentation = source.indentation(start)
    elif at in ("before", "after") and definition:
        offset = source.lines(definition).start if at == "before" else source.lines(definition).end
        indentation = source.indentation(source.start(definition))
    elif at in ("start", "end") and not anchor and isinstance(definition, DEFINITIONS):
        first = definition.body[0]
        offset = source.lines(first).end if is_text(first) else source.lines(first).start
        offset = offset if at == "start" else source.lines(definition).end
        indentation = source.indentation(source.start(first))
    elif at in ("start", "end") and not anchor and not definition:
        top = imports.header(source) if python else []
        offset = len(source.text) if at == "end" else source.lines(top[-1]).end if top else 0
        indentation = ""
    else:
        raise StepError('at is "start" or "end" of a body, or "before" or "after" a definition or an anchor')
    beside = at in ("before", "after") and not anchor and isinstance(definition, DEFINITIONS)
    if beside or (python and re.search(r"(?m)^(async def|def|class) ", block(code, ""))):
        source.paste(offset, block(code, indentation), 1 if indentation else 2)
    elif not anchor and not definition or not source.text[:offset].endswith("\n"):
        source.paste(offset, block(code, indentation), 0 if anchor else 1)
    else:
        # One blank line at either end of the code is only the layout of the script.
        above, below = "\n" * code.startswith("\n\n"), "\n" * code.rstrip(" ").endswith("\n\n")
        source.edit(Edit(offset, offset, f"{above}{block(code, indentation)}\n{below}"))


def delete(project: Project, where: str) -> None:
    """Deletes a definition or a file."""
    source, definition = place(project, where)
    if definition:
        source.cut(definition)
    else:
        project.remove(where)


def add_import(project: Project, files: list[str], statement: str) -> None:
    """Adds an import to each file that lacks it, but for the module that it imports from."""
    for source in map(project.source, files):
        for new, relative in imports.parse(project, source, statement):
            if new.module != project.module(source.path):
                imports.add(project, source, new, relative)


def named_imports(project: Project, source: Source, name: str) -> list[imports.Import]:
    found = [i for i in source.scopes.imports if (i.alias.asname or i.alias.name) == name]
    if not found:
        raise StepError(f"{source.path} does not import {name}")
    return [imports.describe(project, source, i) for i in found]


def remove_import(project: Project, files: list[str], name: str) -> None:
    for source in map(project.source, files):
        for i in named_imports(project, source, name):
            imports.repoint(project, source, i, None)


def defer_import(project: Project, path: str, names: list[str]) -> None:
    """Moves top-level imports into the functions that use them, which breaks a cycle."""
    source = project.source(path)
    for name in names:
        wanted = named_imports(project, source, name)[0]
        scopes = source.scopes
        i = imports.occurrences(project, source, wanted)[0]
        if scopes.parents[i.statement] is not source.tree:
            raise StepError(f"{path} does not import {name} at its top level")
        text = imports.spell(project, source, wanted, imports.is_relative(i.statement))
        edits = []
        for use in (n for n in scopes.names if i in scopes.bindings(n) and references.begins(scopes.dotted(n), name)):
            chain = [use, *scopes.ancestors(use)]
            around = [f for inner, f in zip(chain, chain[1:]) if isinstance(f, FUNCTIONS) and inner in f.body]
            if around:
                first = next(s for s in around[-1].body if not is_text(s))
                start = source.lines(first).start
                gap = "" if isinstance(first, (ast.Import, ast.ImportFrom)) else "\n"
                edits.append(Edit(start, start, f"{source.indentation(source.start(first))}{text}\n{gap}"))
            elif not references.in_annotation(source, use):
                raise StepError(f"{path}:{use.lineno} uses {name} outside a function")
        source.edit(*edits)
        top = [i for i in imports.occurrences(project, source, wanted) if i.statement in source.tree.body]
        # An annotation still needs the name.
        annotated = references.is_used(source, top[0])
        relative = imports.is_relative(top[0].statement)
        imports.remove(source, top[0])
        if annotated:
            if not any(map(imports.is_guard, source.tree.body)):
                imports.add(project, source, imports.Import("typing", "TYPE_CHECKING"), False)
            imports.add(project, source, wanted, relative, "TYPE_CHECKING")
