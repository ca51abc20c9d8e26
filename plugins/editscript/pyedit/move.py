"""Moves top-level definitions to another module."""

from __future__ import annotations

import ast

from . import imports, references
from .imports import Import
from .project import Project
from .rename import unexport
from .scopes import Binding, Imported
from .source import Edit, Source, StepError, defined_names, word


def move(project: Project, target: str, to: str, *, before: str = "", with_imports: bool = True) -> None:
    """Moves the definitions path:a,b to the end of a file, or before one of its definitions."""
    home, listed = project.locate(target)
    names = [name.strip() for name in listed.split(",")]
    if "." in listed:
        raise StepError("only top-level definitions can move; use move_out_of_class first")
    for name in names:
        home.find(name)
    destination = project.source(to) if to in project.paths else project.create(to)
    if destination is home:
        paste(home, cut(home, names), before)
        return
    relative = imports.prefers_relative(project, home) or False
    needed = needs(project, home, statements(home, names))
    others = [s for s in home.tree.body if not set(names) & set(defined_names(s))]
    kept = {dotted.partition(".")[0] for s in others for dotted in globals_used(home, s)}
    for name in names:
        follow(project, home, name, destination, name in kept)
        if name in destination.scopes.module.bindings:
            raise StepError(f"{to} has another {name}")

    paste(destination, cut(home, names), before)
    if with_imports:
        bring(project, home, needed, destination)
    for name in names:
        if name in kept:
            imports.add(project, home, Import(project.module(to), name), relative)
        elif unexport(home, name):
            export(destination, name)
    unshared = [i for i, _ in needed if i.module != "__future__" and not imported_through(project, home, i)]
    imports.prune(project, home, unshared)


def statements(source: Source, names: list[str]) -> list[ast.stmt]:
    return [s for s in source.tree.body if set(names) & set(defined_names(s))]


def cut(source: Source, names: list[str]) -> str:
    code = ""
    for statement in statements(source, names):
        start, end, _ = source.lines(statement)
        gap = start - len(source.text[:start].rstrip("\n")) - 1
        code += "\n" * (2 if hasattr(statement, "name") else gap) + source.text[start:end].rstrip("\n") + "\n"
    while found := statements(source, names):
        source.cut(found[0])
    return code


def paste(source: Source, code: str, before: str) -> None:
    source.paste(source.lines(source.find(before)[0]).start if before else len(source.text), code, 2)


def export(source: Source, name: str) -> None:
    listed = references.exports(source)
    for last in listed[-1:] if all(entry.value != name for entry in listed) else []:
        start, quote = source.start(last), source.code(last)[0]
        own_line = not source.text[source.line_start(start) : start].strip()
        gap = "\n" + source.indentation(start) if own_line else " "
        source.edit(Edit(source.end(last), source.end(last), f",{gap}{quote}{name}{quote}"))


def globals_used(source: Source, statement: ast.stmt) -> list[str]:
    """The globals that a statement uses, each with the attributes that follow it."""
    scopes, found = source.scopes, []
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and scopes.owner(node) is scopes.module:
            found.append(scopes.dotted(node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and references.in_annotation(source, node):
            found += [name for name in scopes.module.bindings if word(name).search(node.value)]
    return found


def needs(project: Project, home: Source, moved: list[ast.stmt]) -> list[tuple[Import, str]]:
    """The imports that statements need in another file, each with its guard for type checkers, if it has one."""
    scopes = home.scopes
    found = [(imports.describe(project, home, i), "") for i in scopes.imports]
    found = [need for need in found if need[0].module == "__future__"]
    used = [dotted for statement in moved for dotted in globals_used(home, statement)]
    for name in dict.fromkeys(dotted.partition(".")[0] for dotted in used):
        bindings = scopes.module.bindings.get(name, [])
        if all(top_statement(home, b) in moved for b in bindings):
            continue
        plain = [b for b in bindings if isinstance(b, Imported) and is_plain(home, b)]
        if len(plain) < len(bindings):
            found.append((Import(project.module(home.path), name), ""))
            continue
        # Of "import a.b" and "import a.c", only the one that is used.
        for i in [i for i in plain if any(references.begins(d, i.alias.name) for d in used)] or plain[:1]:
            parent = scopes.parents[i.statement]
            guard = home.code(parent.test) if isinstance(parent, ast.If) else ""
            tools = scopes.module.bindings.get(guard.partition(".")[0], [])
            found += [(imports.describe(project, home, b), "") for b in tools if isinstance(b, Imported)]
            found.append((imports.describe(project, home, i), guard))
    return list(dict.fromkeys(found))


def top_statement(source: Source, binding: Binding) -> ast.AST:
    node = binding.statement if isinstance(binding, Imported) else binding
    return [node, *source.scopes.ancestors(node)][-2]


def is_plain(source: Source, i: Imported) -> bool:
    parent = source.scopes.parents[i.statement]
    return parent is source.tree or imports.is_guard(parent)


def bring(project: Project, home: Source, needed: list[tuple[Import, str]], destination: Source) -> None:
    relative = imports.prefers_relative(project, destination)
    if relative is None:
        relative = imports.prefers_relative(project, home)
    for new, guard in needed:
        name = new.asname or new.name
        if name not in destination.scopes.module.bindings:
            imports.add(project, destination, new, bool(relative), guard)
        elif not same(project, home, new, destination):
            raise StepError(f"{name} means something else in {destination.path}; rename one of them first")
        elif not guard:
            # What only type checkers saw is now needed when the code runs.
            for i in imports.occurrences(project, destination, new)[:1]:
                if imports.is_guard(destination.scopes.parents[i.statement]):
                    imports.remove(destination, i)
                    imports.add(project, destination, new, bool(relative))


def same(project: Project, home: Source, new: Import, destination: Source) -> bool:
    """Whether the destination's own binding is the same thing, or is written the same, as a logger is."""
    name = new.asname or new.name
    theirs = project.trail(f"{project.module(destination.path)}.{name}")
    if set(theirs) & set(project.trail(".".join(filter(None, new[:2])))):
        return True
    written = [[ast.dump(s) for s in statements(source, [name])] for source in (home, destination)]
    return bool(written[0]) and written[0] == written[1]


def imported_through(project: Project, home: Source, i: Import) -> bool:
    """Whether another file gets or patches an imported name by way of this module."""
    if not i.module or any(references.is_used(home, found) for found in imports.occurrences(project, home, i)):
        return False
    name, stem = i.asname or i.name, project.module(home.path).rpartition(".")[2]
    dotted = f"{project.module(home.path)}.{name}"
    return any(
        dotted in project.trail(meaning)
        for source in project.mentioning(name, rf"\b{stem}(\.{name}|\s+import\s+(\([^)]*|.*)\b{name})\b")
        if source is not home
        for _, meanings in references.candidates(project, source, name)
        for meaning in meanings
    )


def follow(project: Project, home: Source, name: str, destination: Source, kept: bool) -> None:
    """Has other files get a name from its new module. If the old one still uses it, its mocks stay."""
    old, new = project.module(home.path), project.module(destination.path)
    for source, found in references.find(project, home, name):
        edits: list[Edit] = []
        modules: list[tuple[Import, Import | None]] = []
        stale = []
        for node, trail in found:
            if isinstance(node, Imported):
                stale += [imports.describe(project, source, node)] if len(trail) == 1 else []
                continue
            base = references.holder(source, node) if isinstance(node, ast.Constant) else getattr(node, "value", None)
            assigned = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if source is home or (kept and (assigned or isinstance(node, ast.Constant))):
                continue
            if not isinstance(base, ast.expr):
                if isinstance(node, ast.Constant) and len(trail) == 1:
                    edits += references.respelt(source, node, old, new)
            elif any(old in project.trail(meaning) for meaning in project.meanings(source, base)):
                before, after, spelling = module_import(project, source, base, new)
                inside = source is destination and isinstance(node, ast.Attribute)
                edits.append(source.replacing(node, name) if inside else source.replacing(base, spelling))
                modules.append((before, None if inside else after))
        source.edit(*edits)
        for before, wanted in dict.fromkeys(modules):
            for n in range(len(imports.occurrences(project, source, before))):
                if wanted:
                    statement = imports.occurrences(project, source, before)[n].statement
                    imports.add_beside(project, source, wanted, statement)
            imports.prune(project, source, [before])
        for i in stale:
            if source is destination and i.asname not in (None, name):
                raise StepError(f"{source.path} imports {name} as {i.asname}; use replace_word first")
            imports.repoint(project, source, i, None if source is destination else i._replace(module=new))


def module_import(project: Project, source: Source, base: ast.expr, new: str) -> tuple[Import, Import, str]:
    """The import behind an expression for a module, its like for the new module, and how that is spelt."""
    root = next(n for n in ast.walk(base) if isinstance(n, ast.Name))
    bindings = [imports.describe(project, source, b) for b in source.scopes.bindings(root) if isinstance(b, Imported)]
    old = next((i for i in bindings if i.name == source.code(base)), bindings[0])
    package, _, stem = new.rpartition(".")
    if not old.module and not old.asname:
        return old, Import("", new), new
    if stem in source.scopes.bound and not imports.occurrences(project, source, Import(package, stem)):
        return old, Import(package, stem, f"{stem}_module"), f"{stem}_module"
    return old, Import(package, stem), stem
