"""The signatures that the patch changed in the source."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .project import Def, Project
from .refactoring import Refactoring
from .syntax import FUNCTIONS, chain, defaults, last_name, walk

LOGGING = re.compile(r"(?i)(^|[._])_*(log|logger|logging|getlogger|print|display)([._]|$)")


class Argument(NamedTuple):
    # "*0" is the first that *args takes, and "**" is an unpacked mapping.
    parameter: str
    value: ast.expr
    positional: bool


@dataclass
class Signature:
    owner: Def
    positional: list[str]
    keyword_only: list[str] = field(default_factory=list)
    defaults: dict[str, ast.expr] = field(default_factory=dict)
    star: bool = False
    double_star: bool = False
    # The name of self, for a method that needs an instance.
    receiver: str | None = None

    @property
    def names(self) -> list[str]:
        return self.positional + self.keyword_only

    @property
    def shape(self) -> object:
        return self.positional, set(self.keyword_only), set(self.defaults), self.star, bool(self.receiver)

    def bind(self, args: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> list[Argument] | None:
        extra = len(args) - len(self.positional)
        if extra > 0 and not self.star:
            return None
        names = self.positional + [f"*{n}" for n in range(extra)]
        bound = [Argument(name, value, True) for name, value in zip(names, args)]
        for keyword in keywords:
            if keyword.arg and keyword.arg not in self.names and not self.double_star:
                return None
            bound.append(Argument(keyword.arg or "**", keyword.value, False))
        return bound if len({a.parameter for a in bound}) == len(bound) else None


def signature(d: Def, project: Project) -> Signature | None:
    node = d.node
    if isinstance(node, ast.ClassDef):
        init = project.member(d, "__init__")
        if isinstance(init, Def) and (found := signature(init, project)):
            found.owner, found.receiver = d, None
            return found
        fields = [(last_name(s.target), s.value) for s in node.body if isinstance(s, ast.AnnAssign)]
        return Signature(d, [name for name, _ in fields], defaults={name: v for name, v in fields if v})
    if not isinstance(node, FUNCTIONS):
        return None
    args, decorators = node.args, {last_name(n) for n in node.decorator_list}
    names, receiver = [a.arg for a in (*args.posonlyargs, *args.args)], None
    if len(d.qualname) > 1 and "staticmethod" not in decorators and names:
        first = names.pop(0)
        receiver = None if "classmethod" in decorators else first
    keyword_only = [a.arg for a in args.kwonlyargs]
    return Signature(d, names, keyword_only, defaults(args), bool(args.vararg), bool(args.kwarg), receiver)


class Change(NamedTuple):
    old: Signature
    new: Signature

    @property
    def renamed(self) -> dict[str, str]:
        """Maps new parameters to the old ones whose place they took."""
        old, new = self.old, self.new
        pairs = [*zip(old.positional, new.positional), *zip(old.keyword_only, new.keyword_only)]
        return {b: a for a, b in pairs if a not in new.names and b not in old.names}


class Signatures:
    def __init__(self, source: Refactoring) -> None:
        self.source = source
        self._changes: dict[str, list[Change]] = {}

    def changes(self, name: str) -> list[Change]:
        """How the functions and classes of a name must be called differently now."""
        if name not in self._changes:
            source, found = self.source, []
            for d in source.named.get(name, ()):
                old = signature(d, source.old)
                for heir in ([source.after[d]] if d in source.after else source.heirs(d)) if old else ():
                    new = signature(heir, source.new)
                    if old and new and (old.shape != new.shape or source.changes_owner(d, heir)):
                        found.append(Change(old, new))
            self._changes[name] = found
        return self._changes[name]

    @cached_property
    def all(self) -> list[Change]:
        return [change for name in self.source.named for change in self.changes(name)]

    @cached_property
    def renamed(self) -> set[tuple[str, str]]:
        return {(old, new) for change in self.all for new, old in change.renamed.items()}

    def is_merge(self, change: Change) -> bool:
        """Whether the new function also stands for another old one."""
        old, new, source = change.old.owner, change.new.owner, self.source
        if old == new:
            return False
        others = (d for d in source.before if d != old and d not in source.after and d.kind == old.kind)
        return not source.is_fresh(new) or any(new in source.heirs(d) for d in others)

    def passed(self, callee: Signature, parameter: str) -> list[ast.expr]:
        """The values that the changed source gives a parameter."""
        nodes = walk(m.node for m in self.source.new_modules)
        calls = [n for n in nodes if isinstance(n, ast.Call) and last_name(n.func) == callee.owner.name]
        return [a.value for c in calls for a in callee.bind(c.args, c.keywords) or () if a.parameter == parameter]


def only_logs(function: Def, parameter: str) -> bool:
    """Whether a parameter can do no more than turn logging on or off."""

    def is_logging(node: ast.AST) -> bool:
        if isinstance(node, (ast.If, ast.For)):
            return all(map(is_logging, node.body + node.orelse))
        if isinstance(node, (ast.Expr, ast.Assign)) and isinstance(node.value, ast.Call):
            root, attributes = chain(node.value.func)
            name = last_name(root.func if isinstance(root, ast.Call) else root)
            return bool(LOGGING.search(".".join([name, *attributes])))
        return isinstance(node, (ast.Import, ast.ImportFrom, ast.Pass))

    passed_on: set[ast.AST] = set()
    for node in walk([function.node], is_logging):
        if isinstance(node, ast.Call) and last_name(node.func) == function.name:
            passed_on.update([*node.args, *(k.value for k in node.keywords)])
        elif isinstance(node, ast.Name) and node.id == parameter and node not in passed_on:
            return False
    return function.kind == "function"
