"""Gives examples, as source text, of what a parameter is declared to take, or looks as if it took."""

from __future__ import annotations

import ast
import builtins
import enum
import inspect
import sys
from typing import Any

TEXT, NUMBER, NUMBERS, TEXTS, TABLE = "'ab'", "3", "[3, 1, 2]", "['a', 'b']", "{'a': 1, 'b': 2}"
CALLBACKS = ["callback(lambda *args: args[0] if args else 1)", "callback(True)", "callback(None)"]
ANYTHING = [NUMBER, TEXT, NUMBERS, TEXTS, "True", "None", TABLE]
SIMPLE = {"str": TEXT, "AnyStr": TEXT, "int": NUMBER, "float": "1.5", "bool": "True", "bytes": "b'ab'", "None": "None"}
LISTS = {"list", "sequence", "mutablesequence", "iterable", "collection"}
TABLES = {"dict", "mapping", "mutablemapping"}


def declared(node: ast.expr | None, scope: dict[str, Any], depth: int = 0) -> list[str]:
    if node is None or depth > 3:
        return []
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        try:
            return declared(ast.parse(node.value, mode="eval").body, scope, depth + 1)
        except SyntaxError:
            return []
    if isinstance(node, ast.BinOp):
        return declared(node.left, scope, depth) + declared(node.right, scope, depth)
    base, inner = (node.value, node.slice) if isinstance(node, ast.Subscript) else (node, ast.Tuple([], ast.Load()))
    arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
    name = ast.unparse(base).rpartition(".")[2]
    if name == "Literal":
        # In brackets with an index, it is no literal, and so is not varied.
        return [f"[{ast.unparse(choice)}][0]" for choice in arguments]
    parts = [declared(argument, scope, depth + 1) for argument in arguments]
    if name in ("Optional", "Union"):
        return [example for part in parts for example in part] + ["None"] * (name == "Optional")
    first = parts[0][:2] if parts else [NUMBER, TEXT]
    if name.lower() in LISTS:
        return [f"[{item}]" for item in first] + ["[]"]
    if name.lower() in ("set", "abstractset"):
        return [f"{{{item}}}" for item in first]
    if name.lower() in TABLES:
        return [f"{{{key}: {value}}}" for key in first[-1:] for value in (parts[1][:2] if parts[1:] else [NUMBER])]
    if name.lower() == "tuple":
        return ["(" + "".join(f"{part[0]}, " for part in parts or [[NUMBER], ["1"]] if part) + ")"]
    if name in SIMPLE:
        return [SIMPLE[name]]
    known = {"Callable": CALLBACKS, "Any": ANYTHING, "object": ANYTHING}
    return known.get(name) or built(ast.unparse(base), scope.get(ast.unparse(base)), depth)


def built(name: str, kind: Any, depth: int = 0) -> list[str]:
    """Calls of a class, with its required arguments."""
    if not isinstance(kind, type):
        return []
    if issubclass(kind, enum.Enum):
        return [f"{name}.{member}" for member in kind.__members__][:8]
    try:
        wanted = inspect.signature(kind).parameters.values()
    except (TypeError, ValueError):
        return [f"{name}()"]
    scope, choices = vars(sys.modules[kind.__module__]), []
    for p in wanted:
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            text = p.annotation if isinstance(p.annotation, str) else inspect.formatannotation(p.annotation)
            examples = declared(ast.Constant(text), scope, depth + 1) or ANYTHING[:4]
            choices.append([f"{p.name}=" * (p.kind is p.KEYWORD_ONLY) + example for example in examples])
    return list(dict.fromkeys(f"{name}({', '.join(c[n % len(c)] for c in choices)})" for n in range(4)))


def used_as(path: str, code: list[ast.AST]) -> list[str]:
    def is_it(node: ast.AST | None) -> bool:
        return isinstance(node, (ast.Name, ast.Attribute)) and ast.unparse(node) == path

    found: list[str] = []
    for node in (n for part in code for n in ast.walk(part)):
        if isinstance(node, ast.Attribute) and is_it(node.value):
            kinds = {TEXT: str, NUMBERS: list, TABLE: dict, "{1, 2}": set}
            found += [example for example, kind in kinds.items() if hasattr(kind, node.attr)][:1]
        elif isinstance(node, (ast.For, ast.comprehension)) and is_it(node.iter):
            found += ["[('a', 1), ('b', 2)]"] if isinstance(node.target, ast.Tuple) else [NUMBERS, TEXTS, f"[{TABLE}]"]
        elif isinstance(node, ast.Subscript) and is_it(node.value):
            by_text = isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str)
            found += [TABLE] if by_text else [NUMBERS, TEXTS, TEXT]
        elif isinstance(node, ast.Call) and is_it(node.func):
            found += CALLBACKS
        elif isinstance(node, ast.Call) and any(map(is_it, node.args)):
            name = ast.unparse(node.func).rpartition(".")[2]
            if name == "isinstance":
                found += [e for n in ast.walk(node.args[-1]) if isinstance(n, ast.Name) for e in declared(n, {})]
            found += [NUMBERS, TEXTS] * (name in ("len", "sum", "sorted", "list", "enumerate", "zip", "join", "set"))
            found += [NUMBER] * (name in ("range", "abs", "round"))
        elif isinstance(node, (ast.Compare, ast.BinOp)):
            sides = [node.left, *(node.comparators if isinstance(node, ast.Compare) else [node.right])]
            if any(map(is_it, sides)):
                values = [n.value for side in sides for n in getattr(side, "elts", [side]) if type(n) is ast.Constant]
                arithmetic = isinstance(getattr(node, "op", None), (ast.Sub, ast.Div, ast.FloorDiv, ast.Mult))
                found += [repr(value) for value in values if value is not ...] + [NUMBER] * arithmetic
    return list(dict.fromkeys(found))


def classes(code: list[ast.AST], scope: dict[str, Any]) -> list[str]:
    """The classes that the code tells apart from other values, and one that it does not."""
    nodes = [n for part in code for n in ast.walk(part)]
    named = [n.comparators[0] for n in nodes if isinstance(n, ast.Compare)]
    named += [n.args[-1] for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "issubclass" and n.args]
    found = [name for name in map(ast.unparse, named) if isinstance(scope.get(name, vars(builtins).get(name)), type)]
    return list(dict.fromkeys([*found, "complex"])) if found else []
