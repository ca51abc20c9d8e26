"""Finds the code that both versions have, word for word. A call must reach it, but need not take its branches."""

from __future__ import annotations

import ast
from collections import Counter
from typing import Any

from .hook import FUNCTIONS
from .order import swapped
from .probes import is_idle
from .shapes import blocks, dump, header, shape


def statements(functions: list[Any]) -> list[Any]:
    return list(dict.fromkeys(n for f in functions for n in ast.walk(f) if isinstance(n, ast.stmt) and n is not f))


def outline(node: ast.stmt) -> str:
    """A statement's own text, the length of each of its blocks, and where they jump."""
    jumps = (ast.Return, ast.Raise, ast.Break, ast.Continue)
    return shape(node) + repr([[isinstance(s, jumps) and type(s) for s in block] for block in blocks(node)])


def rebound(functions: list[Any]) -> set[str]:
    """The parameters to which a call among some functions passes anything but a variable of the same name."""
    names = set()
    for call in (n for f in functions for n in ast.walk(f) if isinstance(n, ast.Call)):
        for function in (f for f in functions if f.name == ast.unparse(call.func).rpartition(".")[2]):
            wanted = [p.arg for p in [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]]
            wanted = wanted[isinstance(call.func, ast.Attribute) and wanted[:1] in (["self"], ["cls"]) :]
            given = {**dict(zip(wanted, call.args)), **{k.arg: k.value for k in call.keywords}}
            names |= {name for name in wanted if getattr(given.get(name), "id", "") != name}
    return names


def twins(
    ours: list[Any], theirs: list[Any], differing: list[ast.stmt], renamed: set[str]
) -> tuple[set[ast.AST], set[ast.AST]]:
    """Of our functions' statements: those inside one that they have too, and the ifs whose condition they have."""
    unsure, moved = renamed | rebound(ours) | rebound(theirs), swapped(ours, theirs)
    here, there = statements(ours), statements(theirs)

    def shared(key: Any, kinds: Any) -> list[Any]:
        counts = Counter(key(s) for s in here if isinstance(s, kinds))
        counts.subtract(key(s) for s in there if isinstance(s, kinds))
        return [s for s in here if isinstance(s, kinds) and not counts[key(s)] and s not in moved]

    def is_sure(parts: list[ast.AST]) -> bool:
        return not any(getattr(n, "id", getattr(n, "attr", "")) in unsure for part in parts for n in ast.walk(part))

    whole = [s for s in shared(dump, (ast.If, ast.Try, ast.For, ast.While, *FUNCTIONS)) if is_sure([s])]
    # Where reading found only a part to differ, a name in that part means something else now.
    whole = [s for s in whole if all(n in differing or is_idle(n) for n in ast.walk(s) if isinstance(n, ast.stmt))]
    # A try has no probe of its own, so its first statement must show that it was reached.
    inside = {n for s in whole for n in ast.walk(s) if n is not s and not (isinstance(s, ast.Try) and n is s.body[0])}
    return inside, {s for s in shared(outline, ast.If) if is_sure(header(s)) and s.body[0] in differing}


def is_fixed(test: ast.expr) -> bool | None:
    """The value of a condition that is the same wherever the project runs on Python 3."""
    text = ast.unparse(test)
    if isinstance(test, ast.Compare) and ast.unparse(test.left) in ("sys.version_info[0]", "sys.version_info.major"):
        constant = all(isinstance(side, ast.Constant) and side.value in (2, 3) for side in test.comparators)
        return bool(eval(text.replace(ast.unparse(test.left), "3"))) if constant else None
    return {"__debug__": True, "TYPE_CHECKING": False}.get(text.rpartition(".")[2] if " " not in text else "")


def dead(functions: list[Any]) -> tuple[set[ast.AST], set[ast.AST]]:
    """The statements that a fixed condition keeps from running, and the ifs that have one."""
    fixed = {s: v for s in statements(functions) if isinstance(s, ast.If) and (v := is_fixed(s.test)) is not None}
    return {n for s, v in fixed.items() for unrun in (s.orelse if v else s.body) for n in ast.walk(unrun)}, set(fixed)
