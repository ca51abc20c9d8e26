"""Gives code a text that is equal in both versions where the code is, whether or not a variable stands for a part."""

from __future__ import annotations

import ast
import hashlib
from collections import Counter
from typing import Any

# How the path of an edit starts that steers the code with some key.
MARK = "steer "
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
DISPLAYS = (ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.UnaryOp, ast.BinOp)
READS = (*DISPLAYS, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Compare, ast.BoolOp)


def header(statement: ast.stmt) -> list[ast.AST]:
    """The parts of a statement, but for the statements in it."""
    values = [value for name, value in ast.iter_fields(statement) if name not in BLOCKS]
    return [n for value in values for n in (value if isinstance(value, list) else [value]) if isinstance(n, ast.AST)]


def blocks(node: ast.AST) -> list[list[Any]]:
    return [block for name in BLOCKS if isinstance(block := getattr(node, name, None), list)]


def dump(node: Any) -> str:
    if isinstance(node, list):
        return f"[{','.join(map(dump, node))}]"
    if not isinstance(node, ast.AST):
        return repr(node)
    return getattr(node, "meaning", "") or type(node).__name__ + dump([value for _, value in ast.iter_fields(node)])


def shape(node: ast.AST) -> str:
    return type(node).__name__ + dump(header(node)) if isinstance(node, ast.stmt) else dump(node)


def key(node: ast.AST) -> str:
    return MARK + hashlib.sha256(shape(node).encode(errors="replace")).hexdigest()[:12]


def shapes(statements: list[ast.stmt]) -> set[str]:
    parts = [n for s in statements for part in header(s) for n in ast.walk(part) if isinstance(n, ast.expr)]
    return {shape(node) for node in [*statements, *parts]}


def only_reads(value: ast.expr, kinds: tuple[type, ...] = READS) -> bool:
    def fits(node: ast.AST) -> bool:
        is_length = isinstance(node, ast.Call) and ast.unparse(node.func) == "len" and kinds is READS
        return is_length or isinstance(node, kinds) or not isinstance(node, ast.expr)

    return all(map(fits, ast.walk(value)))


def bindings(root: ast.AST) -> Counter[str]:
    names = (n.id for n in ast.walk(root) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
    return Counter([*names, *(n.arg for n in ast.walk(root) if isinstance(n, ast.arg))])


def assigned(statement: ast.AST) -> str:
    """The name to which a statement gives a value, if it does nothing else."""
    if not isinstance(statement, (ast.Assign, ast.AnnAssign)) or not statement.value:
        return ""
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return getattr(targets[0], "id", "") if len(targets) == 1 else ""


def resolve(function: ast.AST, module: ast.Module, kept: set[str]) -> None:
    """Lets a name that is set once stand for its value: a module's literal, or what a function only reads.

    A kept name, which the other version uses too, stands for itself.
    The statement that sets it keeps its own goals, so a value that is read at another time must still be seen.
    """
    local = bindings(function)
    uses = [n for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    used = {n.id for n in uses} - set(local)
    constants: list[Any] = [s for s in module.body if assigned(s) in used]
    everywhere = bindings(module) if constants else local
    constants = [s for s in constants if everywhere[assigned(s)] == 1 and only_reads(s.value, DISPLAYS)]
    # Other code may read these.
    shared = {name for n in ast.walk(function) if isinstance(n, ast.Global) for name in n.names}
    shared |= {assigned(s) for n in ast.walk(function) if isinstance(n, ast.ClassDef) for s in n.body}
    shared |= set(local) if used & {"locals", "vars", "eval"} else set()
    variables: list[Any] = [s for s in ast.walk(function) if local[assigned(s)] == 1 and assigned(s) not in shared]
    for statement in constants + sorted((s for s in variables if only_reads(s.value)), key=lambda s: s.lineno):
        readers = [use for use in uses if use.id == assigned(statement)]
        statement.is_unused, meaning = not readers, dump(statement.value)
        # Names that build on each other could double the text at each step.
        for use in readers if len(meaning) < 20_000 and assigned(statement) not in kept else ():
            use.meaning = meaning  # type: ignore[attr-defined]
