"""Adds and removes imports, in the style of the file."""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence
from typing import NamedTuple

from .project import Project
from .references import is_used
from .scopes import Imported, ImportStatement
from .source import DEFINITIONS, Edit, Located, Source, StepError, is_text

LINE_LENGTH = 88


class Import(NamedTuple):
    """One imported name. module is absolute, and empty for "import name"."""

    module: str
    name: str
    asname: str | None = None

    def alias(self) -> str:
        return f"{self.name} as {self.asname}" if self.asname else self.name


def describe(project: Project, source: Source, i: Imported) -> Import:
    module = project.from_module(source, i.statement) if isinstance(i.statement, ast.ImportFrom) else ""
    return Import(module, i.alias.name, i.alias.asname)


def occurrences(project: Project, source: Source, wanted: Import) -> list[Imported]:
    return [i for i in source.scopes.imports if describe(project, source, i) == wanted]


def is_relative(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.level > 0


def prefers_relative(project: Project, source: Source) -> bool | None:
    """Whether most of a file's imports from its own package are relative. None if it has none."""
    top = project.module(source.path).partition(".")[0]
    own = [is_relative(i.statement) for i in source.scopes.imports if project.imported(source, i).split(".")[0] == top]
    return sum(own) * 2 > len(own) if own else None


def spell_module(project: Project, source: Source, module: str, relative: bool) -> str:
    package, parts = project.package(source.path).split("."), module.split(".")
    shared = max(n for n in range(len(package) + 1) if package[:n] == parts[:n])
    return "." * (len(package) - shared + 1) + ".".join(parts[shared:]) if relative and shared else module


def spell(project: Project, source: Source, new: Import, relative: bool) -> str:
    origin = f"from {spell_module(project, source, new.module, relative)} " if new.module else ""
    return f"{origin}import {new.alias()}"


def without(source: Source, items: Sequence[Located], index: int) -> Edit:
    """The edit that takes one item out of a list with commas."""
    start, end = source.start(items[index]), source.end(items[index])
    rest = source.text[end : source.line_end(end)].partition("#")[0]
    if not source.text[source.line_start(start) : start].strip() and rest.strip() in ("", ","):
        return Edit(source.line_start(start), source.line_end(end))
    if index + 1 < len(items):
        return Edit(start, source.start(items[index + 1]))
    return Edit(source.end(items[index - 1]), end) if index else Edit(start, end + rest.startswith(","))


def remove(source: Source, i: Imported) -> None:
    statement, parent = i.statement, source.scopes.parents[i.statement]
    start, end = source.start(statement), source.end(statement)
    others = [source.code(alias) for alias in statement.names if alias is not i.alias]
    if len(others) == 1 and "(" in source.code(statement) and "#" not in source.code(statement):
        source.edit(Edit(source.text.index("(", start), end, others[0]))
    elif others:
        source.edit(without(source, statement.names, statement.names.index(i.alias)))
    elif isinstance(parent, ast.If) and parent.body == [statement] and not parent.orelse and is_guard(parent):
        source.cut(parent)
    elif [statement] in (getattr(parent, "body", 0), getattr(parent, "orelse", 0)) and parent is not source.tree:
        source.edit(Edit(start, end, "pass"))
    elif source.lines(statement).start == source.line_start(start):
        source.cut(statement)
    else:
        source.edit(Edit(source.line_start(start), source.line_end(end)))


def prune(project: Project, source: Source, candidates: Sequence[Import]) -> None:
    """Removes those of the imports that nothing in the file uses."""
    for candidate in candidates:
        while unused := [i for i in occurrences(project, source, candidate) if not is_used(source, i)]:
            remove(source, unused[0])


def is_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")


def join(project: Project, source: Source, new: Import, block: list[ast.stmt]) -> bool:
    """Adds a name to the block's import from the same module, unless the file gives each name a statement."""
    every = [s for s in source.tree.body if isinstance(s, ast.ImportFrom)]
    modules = [(s.level, s.module) for s in every]
    if len(set(modules)) < len(modules) - 1 and all(len(s.names) == 1 for s in every):
        return False
    for s in block:
        if isinstance(s, ast.ImportFrom) and project.from_module(source, s) == new.module and s.names[0].name != "*":
            if "#" in source.code(s) or new.asname:
                continue
            names = [source.code(a) for a in s.names]
            names.insert(next((n for n, name in enumerate(names) if name > new.name), len(names)), new.alias())
            head, indentation = f"from {'.' * s.level}{s.module or ''} import ", source.indentation(source.start(s))
            text = head + ", ".join(names)
            if len(indentation + text) > LINE_LENGTH or s.lineno != s.end_lineno:
                text = head + "(\n" + "".join(f"{indentation}    {name},\n" for name in names) + indentation + ")"
            source.edit(source.replacing(s, text))
            return True
    return False


def add_beside(project: Project, source: Source, new: Import, statement: ImportStatement) -> None:
    """Adds an import where another is, so that it runs at the same time and under the same conditions."""
    parent = source.scopes.parents[statement]
    block = next(value for _, value in ast.iter_fields(parent) if isinstance(value, list) and statement in value)
    if any(i.statement in block for i in occurrences(project, source, new)):
        return
    # A later statement could come after the first use.
    following = block[block.index(statement) :]
    stop = next((s for s in following if not isinstance(s, (ast.Import, ast.ImportFrom))), None)
    if not join(project, source, new, block[: block.index(stop)] if stop else block):
        line = source.indentation(source.start(statement)) + spell(project, source, new, is_relative(statement))
        source.paste(source.line_end(source.end(statement)), line, 0)


def repoint(project: Project, source: Source, old: Import, new: Import | None) -> None:
    """Replaces an import wherever the file has it."""
    while old != new and (found := occurrences(project, source, old)):
        if new:
            add_beside(project, source, new, found[0].statement)
        remove(source, occurrences(project, source, old)[0])


def header(source: Source) -> list[ast.stmt]:
    """The statements up to the last import that comes before any definition."""
    body, count = source.tree.body, 0
    for n, statement in enumerate(body):
        if isinstance(statement, (ast.Import, ast.ImportFrom)) or (n == 0 and is_text(statement)):
            count = n + 1
        elif isinstance(statement, DEFINITIONS):
            break
    return body[:count]


def add(project: Project, source: Source, new: Import, relative: bool, guard: str = "") -> None:
    """Adds an import at the top of a file, in order. guard is the test of a block for type checkers."""
    guards = [s for s in source.tree.body if isinstance(s, ast.If) and is_guard(s)]
    holders: list[ast.AST] = [source.tree, *(guards if guard else [])]
    if any(source.scopes.parents[i.statement] in holders for i in occurrences(project, source, new)):
        return
    top, text = header(source), spell(project, source, new, relative)
    if guard and not guards:
        source.paste(source.lines(top[-1]).end if top else 0, f"if {guard}:\n    {text}", 1)
        return
    block = [s for s in (guards[0].body if guard else top) if isinstance(s, (ast.Import, ast.ImportFrom))]
    if join(project, source, new, list(block)):
        return

    def order(i: Import) -> tuple[int, bool, str, str]:
        first = (i.module or i.name).partition(".")[0]
        kinds = [first == "__future__", first in sys.stdlib_module_names, first not in project.modules, True]
        return kinds.index(True), bool(i.module), i.module, i.name

    keyed = [(order(describe(project, source, Imported(s, s.names[0]))), s) for s in block]
    section = [(key, s) for key, s in keyed if key[0] == order(new)[0]]
    earlier = [s for key, s in section or keyed if key < order(new)]
    if earlier:
        offset = source.lines(earlier[-1]).end
    elif keyed:
        offset = source.lines((section or keyed)[0][1]).start
    elif top:
        offset = source.lines(top[-1]).end
    else:
        offset = source.lines(source.tree.body[0]).start if source.tree.body else len(source.text)
        if source.tree.body and isinstance(source.tree.body[0], DEFINITIONS):
            source.edit(Edit(offset, offset, "\n\n"))
    if section:
        source.edit(Edit(offset, offset, f"{source.indentation(source.start(block[0]))}{text}\n"))
    else:
        source.paste(offset, "    " * bool(guard) + text, 1)


def parse(project: Project, source: Source, text: str) -> list[tuple[Import, bool]]:
    """The names that import statements would bring into a file, each with whether it is relative."""
    written = Source(source.path, text.encode())
    if not written.parses() or not written.scopes.imports:
        raise StepError(f"{text!r} is not an import statement")
    return [(describe(project, written, i), is_relative(i.statement)) for i in written.scopes.imports]
