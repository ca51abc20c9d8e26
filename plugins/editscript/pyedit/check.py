"""Lists what a change breaks, as far as the text shows: check OLD NEW.

It imports nothing of the project, so it needs no environment. A fault that the old tree has too is not listed.
"""

from __future__ import annotations

import ast
import builtins
import gc
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from . import imports, references
from .project import Project
from .scopes import Imported, line
from .source import DEFINITIONS, FUNCTIONS, Source, word


def missing(project: Project, dotted: str) -> bool:
    """Whether a dotted name begins in one of the project's packages, and leads nowhere."""
    parts = dotted.split(".")
    cut = next((i for i in range(len(parts), 0, -1) if ".".join(parts[:i]) in project.modules), len(parts))
    if cut == len(parts) or not (source := project.source(project.modules[".".join(parts[:cut])])).parses():
        return False
    folder = project.root / source.path.removesuffix("__init__.py") / parts[cut]
    return not {parts[cut], "*", "__getattr__"} & source.scopes.module.bindings.keys() and not folder.is_dir()


def faults(project: Project, source: Source, removed: set[str], changed: bool) -> Iterator[str]:
    try:
        compile(source.text, source.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        yield f"does not compile: {error}"
        return
    scopes = source.scopes
    for name in scopes.names:
        known = hasattr(builtins, name.id) or name.id.startswith("__") or "*" in scopes.bound
        if not known and not scopes.bindings(name):
            yield f"{name.id} is not defined"
    for entry in references.exports(source):
        if entry.value not in scopes.bound and f"{project.module(source.path)}.{entry.value!s}" not in project.modules:
            yield f"__all__ has {entry.value!r}, which is not defined"
    named = [".".join(filter(None, imports.describe(project, source, i)[:2])) for i in scopes.imports]
    named += [m for a in scopes.attributes if a.attr in removed for m in project.meanings(source, a)]
    named += [text for s in scopes.strings if re.fullmatch(r"\w+(\.\w+)+", text := str(s.value))]
    for dotted in named:
        if (changed or removed.intersection(dotted.split("."))) and "*" not in dotted:
            if missing(project, project.trail(dotted)[-1]):
                yield f"{project.trail(dotted)[-1]} does not exist"


def executed(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that run on import."""
    for statement in body:
        yield statement
        if not isinstance(statement, DEFINITIONS) and not imports.is_guard(statement):
            if not (isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)):
                yield from executed(getattr(statement, "body", []))


def cycles(project: Project, module: str, loading: dict[str, int], done: set[str]) -> Iterator[str]:
    """Follows the import of a module, and yields each name that is wanted before its line has run."""
    if package := module.rpartition(".")[0]:
        yield from cycles(project, package, loading, done)
    if module in done or module in loading or module not in project.modules:
        return
    source = project.source(project.modules[module])
    for statement in executed(source.tree.body if source.parses() else []):
        loading[module] = statement.lineno
        for alias in statement.names if isinstance(statement, (ast.Import, ast.ImportFrom)) else []:
            origin = project.from_module(source, statement) if isinstance(statement, ast.ImportFrom) else ""
            full = ".".join(filter(None, [origin, alias.name]))
            yield from cycles(project, full, loading, done)
            if origin in loading and full not in project.modules:
                bindings = project.source(project.modules[origin]).scopes.module.bindings.get(alias.name, [])
                if bindings and min(map(line, bindings)) >= loading[origin]:
                    yield f"{module} imports {full} in a cycle: {' > '.join(loading)}"
    loading.pop(module, None)
    done.add(module)


def all_faults(project: Project, paths: list[str], changed: list[str], removed: set[str]) -> list[str]:
    found = []
    for path in (p for p in paths if p in project.paths):
        found += [f"{path}: {fault}" for fault in faults(project, project.source(path), removed, path in changed)]
        if path in changed and not re.search(r"(^|/)(t|tests?)/", path):
            found += list(cycles(project, project.module(path), {}, set()))[:1]
    return list(dict.fromkeys(found))


def names(project: Project, path: str, imported: bool = True) -> set[str]:
    """A file's own name, its globals and its methods."""
    if path not in project.paths or not (source := project.source(path)).parses():
        return set()
    methods = {m.name for c in source.tree.body for m in getattr(c, "body", []) if isinstance(m, FUNCTIONS)}
    bound = [name for name, by in source.scopes.module.bindings.items() if imported or not isinstance(by[0], Imported)]
    return {Path(path).stem, *bound, *methods}


def unused(project: Project, path: str) -> set[str]:
    if path not in project.paths or not (source := project.source(path)).parses():
        return set()
    plain = [i for i in source.scopes.imports if i.alias.name not in (i.alias.asname, "annotations")]
    return {i.alias.name for i in plain if not references.is_used(source, i)}


def notes(old: Project, new: Project, changed: list[str]) -> Iterator[str]:
    """What is untidy, but breaks nothing."""
    for path in (p for p in changed if not p.endswith("__init__.py")):
        yield from (f"{path}: {name} is imported and unused" for name in sorted(unused(new, path) - unused(old, path)))
    before = {name for path in changed for name in names(old, path, imported=False)}
    after = {name for path in changed for name in names(new, path)}
    gone = sorted(name for name in before - after if "_" in name.strip("_") or not name.islower())
    gone += [old.module(path) for path in changed if path not in new.paths]
    for name in gone:
        texts = (new.source(path) for path in sorted(new.paths))
        if paths := [s.path for s in texts if name in s.text and word(name).search(s.text)]:
            yield f"{name} is still mentioned in {' '.join(paths[:8])}{' and more' * (len(paths) > 8)}"


def main(old_root: str, new_root: str) -> int:
    warnings.simplefilter("ignore")
    gc.disable()
    old, new = Project(Path(old_root).resolve()), Project(Path(new_root).resolve())
    changed = [
        path
        for path in sorted(old.paths | new.paths)
        if path.endswith(".py")
        and (path not in old.paths or path not in new.paths or old.source(path).text != new.source(path).text)
    ]
    lost = [(path, name) for path in changed for name in sorted(names(old, path) - names(new, path))]
    paths = set(changed)
    for path, name in lost:
        # To get at a name, a file has to mention its module or a package around it.
        stem, package = Path(path).stem, old.package(path).rpartition(".")[2]
        near = rf"\b({stem}|{package})(\.{name}|\s+import\s+(\([^)]*|.*)\b{name})\b|from\s*\.+{name}\b"
        paths.update(source.path for source in new.mentioning(name, near))
    removed = {name for _, name in lost}
    found = all_faults(new, sorted(paths), changed, removed)
    before = {f.partition(": ")[2] for f in all_faults(old, sorted(paths), changed, removed)} if found else set()
    found = [fault for fault in found if fault.partition(": ")[2] not in before]
    for text in [*found, *(f"note: {note}" for note in notes(old, new, changed))]:
        print(text)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
