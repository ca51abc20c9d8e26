"""Reads files, and walks and compares their syntax trees."""

from __future__ import annotations

import ast
import io
import os
import tokenize
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

MAX_BYTES = 4 << 20
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

# A dotted name, in parts.
Path = tuple[str, ...]


class Parsed(NamedTuple):
    text: str
    encoding: str
    tree: ast.Module


def read(root: str, name: str) -> bytes | None:
    """Returns None for all but a regular file of bounded size inside root."""
    path = os.path.realpath(os.path.join(root, name))
    if not path.startswith(os.path.realpath(root) + os.sep) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    return data if len(data) <= MAX_BYTES else None


def parse(data: bytes | None) -> Parsed | None:
    if data is None:
        return None
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        text = data.decode(encoding)
        return Parsed(text, encoding, ast.parse(text))
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return None


def walk(roots: Iterable[ast.AST], skip: Callable[[ast.AST], bool] = lambda _: False) -> Iterator[ast.AST]:
    """Yields parents before children, and siblings in order, without recursion."""
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        yield node
        stack.extend([child for child in ast.iter_child_nodes(node) if not skip(child)][::-1])


def own_nodes(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yields the nodes of one scope: nested definitions, but nothing in them."""
    stack = list(body)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            stack.extend(list(ast.iter_child_nodes(node))[::-1])


def string(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def strings(nodes: Iterable[ast.AST]) -> list[str]:
    """The text of each string among some nodes, and of each bytes literal."""
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return [v if isinstance(v, str) else v.decode("latin-1") for v in values if isinstance(v, (str, bytes))]


def is_prose(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and string(node.value) is not None


def last_name(node: ast.AST) -> str:
    """The c of a.b.c, or "" for anything but a name or an attribute."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def chain(node: ast.AST) -> tuple[ast.AST, Path]:
    """Splits x.a.b into x and (a, b)."""
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return node, tuple(reversed(attributes))


def parameters(args: ast.arguments) -> list[ast.arg]:
    return [a for a in (*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg) if a]


def defaults(args: ast.arguments) -> dict[str, ast.expr]:
    positional = [*args.posonlyargs, *args.args]
    found = {a.arg: d for a, d in zip(reversed(positional), reversed(args.defaults))}
    found.update({a.arg: d for a, d in zip(args.kwonlyargs, args.kw_defaults) if d})
    return found


def mentions(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that some code uses, imports or spells as a string."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.alias):
            found.add(node.name)
        elif not isinstance(getattr(node, "ctx", None), ast.Store):
            found.add(last_name(node) or string(node) or "")
    return found - {""}


def bag(nodes: Iterable[ast.AST]) -> Counter[str]:
    """What code is made of, in no order."""
    found: Counter[str] = Counter()
    for node in nodes:
        if isinstance(node, ast.Constant):
            found[repr(node.value)] += 1
        elif isinstance(node, (ast.Name, ast.Attribute)):
            found[last_name(node)] += 1
        elif isinstance(node, ast.arg):
            found[node.arg] += 1
        elif not isinstance(node, (ast.expr_context, ast.arguments, *DEFINITIONS)):
            found[type(node).__name__] += 1
    return found


def likeness(old: Counter[str], new: Counter[str]) -> float:
    """From 0 to 1. What new adds costs less than what it lacks, as in a merge."""
    shared, had, has = sum((old & new).values()), sum(old.values()), sum(new.values())
    return (shared / had + 2 * shared / (had + has)) / 2 if had else float(not has)
