"""Finds names that fail only once a function is called, which no import shows and a test may never reach.

It reports what is certain: a name that is not there at run time, that no statement of its module binds, and whose use
is not guarded.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import importlib.util
from collections.abc import Iterator
from functools import cache
from types import ModuleType

GUARDS = {"ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TYPE_CHECKING", "hasattr", "getattr"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@cache
def tree_of(module: ModuleType) -> ast.Module | None:
    path = vars(module).get("__file__") or ""
    if not path.endswith(".py"):
        return None
    with open(path, "rb") as file:
        return ast.parse(file.read())


def bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.arg):
        return [node.arg]
    # Definitions, except clauses, patterns and type parameters.
    return [name for field in ("name", "rest") if isinstance(name := getattr(node, field, None), str)]


def bound_in(scope: ast.AST) -> set[str]:
    """The names of a scope itself, and those that a function in it declares global."""
    names: set[str] = set()
    todo = list(ast.iter_child_nodes(scope))
    while todo:
        node = todo.pop()
        names.update(bound_by(node))
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            todo.extend(ast.iter_child_nodes(node))
    if isinstance(scope, ast.Module):
        names.update(name for node in ast.walk(scope) if isinstance(node, ast.Global) for name in node.names)
    return names


@cache
def may_have(module: ModuleType) -> set[str]:
    tree = tree_of(module)
    return bound_in(tree) if tree else set()


def is_guard(node: ast.AST | None) -> bool:
    return node is not None and any(
        getattr(part, "id", None) in GUARDS or getattr(part, "attr", None) in GUARDS for part in ast.walk(node)
    )


def uses(node: ast.AST, local: frozenset[str]) -> Iterator[ast.expr | ast.Import | ast.ImportFrom]:
    """Yields the imports, and the dotted names that start at a global."""
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        yield node
        return
    if isinstance(node, (ast.Name, ast.Attribute)) and (parts := dotted(node)):
        if parts[0] not in local and isinstance(node.ctx, ast.Load):
            yield node
        return
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        local |= bound_in(node)
    unsure = {"annotation", "returns", "type_params"}
    if isinstance(node, (ast.If, ast.IfExp)) and is_guard(node.test):
        unsure |= {"test", "body", "orelse"}
    if isinstance(node, ast.BoolOp) and is_guard(node):
        unsure.add("values")
    if isinstance(node, ast.Try) and any(is_guard(handler.type) for handler in node.handlers):
        unsure |= {"body", "handlers"}
    if isinstance(node, ast.With) and any(is_guard(item) for item in node.items):
        unsure.add("body")
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if field not in unsure and isinstance(child, ast.AST):
                yield from uses(child, local)


def dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*parts, node.attr] if (parts := dotted(node.value)) else []
    return [node.id] if isinstance(node, ast.Name) else []


def lacking(holder: object, parts: list[str], packages: set[str]) -> str | None:
    """Follows names through the project's modules, and returns the first that is not there."""
    for part in parts:
        if type(holder) is not ModuleType or holder.__name__.partition(".")[0] not in packages or part == "*":
            return None
        name = f"{holder.__name__}.{part}"
        try:
            holder = getattr(holder, part) if hasattr(holder, part) else importlib.import_module(name)
        except ModuleNotFoundError as error:
            return part if error.name == name and part not in may_have(holder) else None
        except (Exception, SystemExit):
            return None
    return None


def lacking_import(module: str, names: list[str], packages: set[str]) -> str | None:
    if module.partition(".")[0] not in packages:
        return None
    try:
        holder = importlib.import_module(module)
    except ModuleNotFoundError as error:
        return error.name.rpartition(".")[2] if error.name and f"{module}.".startswith(f"{error.name}.") else None
    except (Exception, SystemExit):
        return None
    return next((part for name in names if (part := lacking(holder, [name], packages))), None)


def lacking_in(node: ast.AST, module: ModuleType, packages: set[str]) -> str | None:
    if isinstance(node, ast.Import):
        return next((part for alias in node.names if (part := lacking_import(alias.name, [], packages))), None)
    if isinstance(node, ast.ImportFrom):
        try:
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
        except ImportError:
            return node.module
        return lacking_import(source, [alias.name for alias in node.names], packages)
    first, *rest = dotted(node)
    if first in vars(module):
        return lacking(vars(module)[first], rest, packages)
    return None if hasattr(builtins, first) or first in may_have(module) else first


def dangling(module: ModuleType, packages: set[str]) -> Iterator[tuple[str, str]]:
    """Yields each missing name, and a sentence about it."""
    tree = tree_of(module)
    for node in uses(tree, frozenset()) if tree else []:
        name = lacking_in(node, module, packages)
        # Loaders inject names like __opts__, and Python renames those like __x in a class.
        if name and not name.startswith("__"):
            yield name, f"{module.__file__}:{node.lineno}: `{ast.unparse(node)[:200]}` needs {name}, which is not there"
