"""Follows the signatures of test doubles and overrides. Their bodies stay the baseline's."""

from __future__ import annotations

import ast
import copy
from typing import Union

from .draft import Draft
from .signatures import Signatures
from .syntax import FUNCTIONS, defaults, last_name, parameters, walk
from .units import Unit

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]


def follow_doubles(draft: Draft, signatures: Signatures, unit: Unit, counterpart: Unit) -> None:
    ours, theirs = _doubles(unit), _doubles(counterpart)
    for n, function in enumerate(ours):
        name = draft.renamed.get(function, getattr(function, "name", ""))
        alike = [f for f in theirs if getattr(f, "name", "") == name]
        if len(ours) == len(theirs) and isinstance(theirs[n], ast.Lambda) == (not name):
            alike = [theirs[n]]
        elif not name:
            alike = [f for f in alike if _body(f) == _body(function)]
        if alike and _names(alike[0]) != _names(function) and _follow(draft, signatures, function, alike[0]):
            draft.accept(unit, "signature")


def _doubles(unit: Unit) -> list[Function]:
    """The functions in a unit, but for tests and fixtures, whose parameters choose what they run with."""
    found: list[Function] = []
    for node in unit.nodes:
        if isinstance(node, FUNCTIONS):
            decorators = {last_name(d.func if isinstance(d, ast.Call) else d) for d in node.decorator_list}
            if "fixture" not in decorators and not (node is unit.node and node.name.startswith(("test", "pytest_"))):
                found.append(node)
        elif isinstance(node, ast.Lambda):
            found.append(node)
    return found


def _names(function: Function) -> list[str]:
    return [a.arg for a in parameters(function.args)]


def _statements(function: Function) -> list[ast.AST]:
    return [function.body] if isinstance(function, ast.Lambda) else list(function.body)


def _body(function: Function) -> list[str]:
    return [ast.dump(node) for node in _statements(function)]


def _follow(draft: Draft, signatures: Signatures, ours: Function, theirs: Function) -> bool:
    changes, old, new = signatures.all, _names(ours), _names(theirs)
    uses = [n for n in walk(_statements(ours)) if isinstance(n, ast.Name)]
    used = {n.id for n in uses}
    added, removed = [n for n in new if n not in old], [n for n in old if n not in new]
    if not changes or used & set(added):
        return False
    kept = [n for n in new if n in old]
    if kept != [n for n in old if n in new] and not any(kept[-len(c.new.names) :] == c.new.names for c in changes):
        return False

    fields = {name for d in draft.source.fresh if d.kind == "class" for name in d.members}
    gone = {name for c in changes for name in c.old.names if name not in c.new.names}
    reads: dict[str, str] = {}
    for name in removed:
        if name in gone and name in fields and len(added) == 1:
            reads[name] = f"{added[0]}.{name}"
        elif heir := next((n for n in added if (name, n) in signatures.renamed), None):
            reads[name] = heir
        elif name in used or not (name in gone or theirs.args.vararg or theirs.args.kwarg):
            return False
    if added and not any(set(c.new.names) - set(c.old.names) for c in changes):
        return False

    args = _arguments(ours, theirs, {new: old for old, new in reads.items()})
    if args is None:
        return False
    draft.replaced[ours.args] = args
    for use in uses:
        if use.id in reads:
            draft.replaced[use] = ast.parse(reads[use.id], mode="eval").body
    return True


def _arguments(ours: Function, theirs: Function, former: dict[str, str]) -> ast.arguments | None:
    """The patch's parameters, with the baseline's defaults and annotations."""
    known, had, has = {a.arg: a for a in parameters(ours.args)}, defaults(ours.args), defaults(theirs.args)
    values = {name: had.get(former.get(name, name), value) for name, value in has.items()}
    if any(value is has[name] and not isinstance(value, ast.Constant) for name, value in values.items()):
        return None

    def take(a: ast.arg) -> ast.arg:
        return known.get(a.arg) or ast.arg(a.arg, None)

    args = copy.copy(theirs.args)
    args.posonlyargs, args.args = list(map(take, args.posonlyargs)), list(map(take, args.args))
    args.kwonlyargs = list(map(take, args.kwonlyargs))
    args.vararg, args.kwarg = args.vararg and take(args.vararg), args.kwarg and take(args.kwarg)
    args.defaults = [values[a.arg] for a in (*args.posonlyargs, *args.args) if a.arg in values]
    args.kw_defaults = [values.get(a.arg) for a in args.kwonlyargs]
    return args
