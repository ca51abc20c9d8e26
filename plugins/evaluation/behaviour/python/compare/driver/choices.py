"""Finds the values that other code may keep from a function: a mode that is none of its words, a negative count."""

from __future__ import annotations

import ast
from collections import defaultdict


def choices(code: list[ast.AST]) -> dict[str, list[str]]:
    """By path, the words that the code compares it with, where there are several."""
    found: dict[str, set[str]] = defaultdict(set)
    for node in (n for part in code for n in ast.walk(part) if isinstance(n, ast.Compare)):
        values = [getattr(n, "value", None) for side in node.comparators for n in getattr(side, "elts", [side])]
        found[ast.unparse(node.left)].update(v for v in values if isinstance(v, str) and v.isidentifier())
    return {path: sorted(words) for path, words in found.items() if len(words) > 1}


def strays(path: str, value: object, original: object, words: dict[str, list[str]]) -> bool:
    """Whether a new value for a path, or for one of its keys, is such a value."""
    if type(value) is dict and type(original) is dict:
        return any(strays(f"{path}[{key!r}]", item, original.get(key), words) for key, item in value.items())
    if isinstance(value, (int, float)) and isinstance(original, (int, float)):
        return value < 0 <= original
    return type(value) is str and value != original and value not in words.get(path, [value])
