"""Rewrites the changed statements, so that they say what ran, and can be made wrong on purpose.

Each probe sets goals. A run goal is met by a call that reaches it: a statement, either value of a condition, the equal
case of < or >, an exception that only this version catches.
A mutant is met by a call whose observation changes when the probe spoils its statement or value.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import copy
import sys
from collections.abc import Iterator
from typing import Any

from .describe import attributes, describe
from .hook import FUNCTIONS, located
from .shapes import BLOCKS, assigned, header, key, shape

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
OPERAND_ROOM = 60
# With so many arguments, the last one of these is used only when something is missing.
FALLBACKS = {"getattr": 3, "get": 2, "getenv": 2, "next": 2, "pop": 2}
IDLE = (*FUNCTIONS, ast.ClassDef, ast.Global, ast.Nonlocal, ast.Pass, ast.Try)


def changed(tree: ast.AST, lines: list[int]) -> Iterator[ast.stmt]:
    """The first statement of an except or a case stands for the line that opens it."""
    clauses: dict[ast.AST, int] = {}
    for node in ast.walk(tree):
        for clause in [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]:
            clauses[clause.body[0]] = getattr(clause, "pattern", clause).lineno
        if not isinstance(node, ast.stmt):
            continue
        last = max([node.lineno, *(getattr(n, "end_lineno", 0) for part in header(node) for n in ast.walk(part))])
        if clauses.get(node) in lines or not is_idle(node) and any(node.lineno <= line <= last for line in lines):
            yield node


def is_idle(node: ast.stmt) -> bool:
    return isinstance(node, IDLE) or is_text(node) or isinstance(node, ast.AnnAssign) and not node.value


def is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def exception_names(handler: ast.ExceptHandler) -> dict[str, ast.expr]:
    """Gives an alias such as IOError the name of its class."""
    kinds = getattr(handler.type, "elts", [handler.type or ast.Name("BaseException", ast.Load())])
    names = {ast.unparse(kind).rpartition(".")[2]: kind for kind in kinds}
    return {getattr(getattr(builtins, name, None), "__name__", name): kind for name, kind in names.items()}


def caught(functions: list[Any]) -> set[str]:
    handlers = (n for f in functions for n in ast.walk(f) if isinstance(n, ast.ExceptHandler))
    return {name for handler in handlers for name in exception_names(handler)}


def spoil(value: Any, grossly: bool) -> Any:
    """A value that counts only by being empty or not shows no small change."""
    kind = type(value)
    if grossly and kind in (int, float, str, bytes, list, tuple) and value:
        return kind()
    if value is None or kind is bool:
        return not value
    if kind in (int, float, str, bytes):
        return value + ("s" if kind is str else b"s" if kind is bytes else 1)
    if kind in (list, tuple):
        return value[:-1] if value else kind([None])
    return None


class Probes:
    """What the rewritten code calls."""

    def __init__(self) -> None:
        self.hits: set[str] = set()
        self.mutant, self.grossly = "", False
        # What to do at the points of steer.py, and what happened there.
        self.steered: dict[str, str] = {}
        self.turns: set[tuple[str, int, str]] = set()
        self.operands: dict[str, str] = {}
        self.left: dict[str, Any] = {}
        vars(builtins)["__probe__"] = self

    def runs(self, goal: str) -> bool:
        self.hits.add(goal)
        return goal != self.mutant

    def raises(self, goal: str) -> bool:
        """Later code may raise the same, so that only another exception shows whether this one is seen."""
        if goal == self.mutant and not self.grossly:
            raise ArithmeticError(goal)
        return self.runs(goal)

    def value(self, goal: str, value: Any) -> Any:
        return value if self.runs(goal) else spoil(value, self.grossly and not goal.endswith("constant"))

    def note(self, point: str, reads: tuple[str, ...]) -> None:
        """Steering hides what the code would have made of its operands, so their first values are compared."""
        variables = sys._getframe(2).f_locals
        for number, (name, *steps) in enumerate(read.split(".") for read in reads):
            path = f"._operand {number} of {point}"
            if name in variables and path not in self.operands:
                value = variables[name]
                while steps and steps[0] in attributes(value):
                    value = attributes(value)[steps.pop(0)]
                self.operands.update(describe(path, value, OPERAND_ROOM))

    def turn(self, point: str, line: int, reads: tuple[str, ...], value: Any) -> bool:
        if point in self.steered:
            self.note(point, reads)
        truth = self.steered[point] == "True" if point in self.steered else bool(value)
        self.turns.add((point, line, str(truth)))
        return truth

    def fail(self, point: str, line: int, reads: tuple[str, ...]) -> None:
        self.turns.add((point, line, ""))
        # Only once, so that a loop which tries again can end.
        if name := self.steered.pop(point, ""):
            self.note(point, reads)
            frame = sys._getframe(1)
            kind = eval(name, frame.f_globals, dict(frame.f_locals))
            kind = kind[0] if isinstance(kind, tuple) else kind
            raise kind.__new__(kind)

    def test(self, goal: str, value: Any) -> bool:
        truth = bool(value)
        self.hits.add(f"{goal} {truth}")
        return truth if self.runs(goal) else not truth

    def operand(self, goal: str, value: Any) -> Any:
        self.hits.add(f"{goal} {bool(value)}")
        return value

    def catches(self, goal: str, kind: Any, others: tuple[str, ...]) -> None:
        error = sys.exc_info()[1]
        if isinstance(error, kind) and not any(base.__name__ in others for base in type(error).__mro__):
            self.hits.add(goal)

    def lower(self, goal: str, value: Any) -> Any:
        self.left[goal] = value
        return value

    def upper(self, goal: str, value: Any) -> Any:
        left = self.left.get(goal)
        # An array compares item by item, and gives no one answer.
        with contextlib.suppress(Exception):
            if (left == value) is not False:
                self.hits.add(goal)
        return value


class Rewriter(ast.NodeTransformer):
    """Puts the probes in one statement, which may be the first of a handler.

    The other version has the known code and catches the named exceptions, so those need fewer goals. A settled
    condition needs none.
    """

    def __init__(self, path: str, known: set[str], settled: bool, handler: Any, catches: set[str]) -> None:
        self.path, self.known, self.settled, self.handler, self.catches = path, known, settled, handler, catches
        self.goals: list[dict[str, Any]] = []

    def goal(self, node: Any, what: str, mutant: bool = False, suffixes: tuple[str, ...] = ("",)) -> str:
        name = f"{self.path}:{node.lineno}:{node.col_offset}:{node.end_col_offset} {what}"
        for suffix in suffixes:
            self.goals.append({"id": name + suffix, "path": self.path, "line": node.lineno, "mutant": mutant})
        return name

    def probe(self, method: str, goal: str, at: Any, *values: ast.expr) -> ast.expr:
        call: ast.Call = located(ast.parse(f"__probe__.{method}({goal!r})", mode="eval").body, at)
        call.args += values
        return call

    def is_new(self, node: ast.AST) -> bool:
        return shape(node) not in self.known

    def exceptions(self) -> Iterator[ast.stmt]:
        for name, kind in exception_names(self.handler).items() if self.handler else ():
            if name not in self.catches:
                values = [copy.deepcopy(kind), ast.Tuple([ast.Constant(n) for n in self.catches], ast.Load())]
                probe = self.probe("catches", self.goal(self.handler, f"catches {name}"), self.handler, *values)
                yield located(ast.Expr(probe), self.handler)

    def statement(self, node: Any) -> list[ast.stmt]:
        # A None often stands for "nothing to say", and any other value in its place would do as well.
        nothing = isinstance(node, ast.Return) and ast.unparse(node) == "return None"
        new = self.is_new(node) and not is_text(node) and not nothing and not getattr(node, "is_unused", False)
        adjusts = assigned(node) and any(getattr(n, "id", None) == assigned(node) for n in ast.walk(node.value))
        for name, value in ast.iter_fields(node):
            if name == "test" and not isinstance(node, ast.Assert):
                node.test = value if self.settled else self.condition(value)
            elif name not in (*BLOCKS, "annotation", "test") and isinstance(value, (list, ast.AST)):
                setattr(node, name, list(map(self.visit, value)) if isinstance(value, list) else self.visit(value))
        names = isinstance(node, ast.Assign) and all(isinstance(t, (ast.Name, ast.Tuple)) for t in node.targets)
        if names or isinstance(node, (ast.Return, ast.AnnAssign)) and node.value:
            node.value = self.probe("value", self.goal(node, "statement", new), node, node.value)
            if not adjusts or not new:
                return [node]
            # As in name = name.strip(): its loss shows only on inputs that it changes.
            runs = self.probe("runs", self.goal(node, "change", True), node)
            return [ast.copy_location(ast.If(runs, [node], []), node)]
        can_skip = isinstance(node, (ast.Expr, ast.Assign, ast.AugAssign, ast.Raise, ast.Delete, ast.Break))
        method = "raises" if isinstance(node, ast.Raise) else "runs"
        runs = self.probe(method, self.goal(node, "statement", new and can_skip), node)
        if can_skip:
            return [ast.copy_location(ast.If(runs, [node], []), node)]
        return [ast.copy_location(ast.Expr(runs), node), node]

    def condition(self, node: ast.expr, method: str = "test") -> ast.expr:
        if isinstance(node, ast.Constant):
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return ast.copy_location(ast.UnaryOp(node.op, self.condition(node.operand)), node)
        if isinstance(node, ast.BoolOp) and self.is_new(node):
            return ast.copy_location(ast.BoolOp(node.op, [self.condition(v, method) for v in node.values]), node)
        goal = self.goal(node, "condition", suffixes=(" True", " False"))
        for either in self.goals[-2:]:
            either["point"] = key(node)
        if method == "test" and self.is_new(node):
            self.goal(node, "condition", mutant=True)
        return self.probe(method, goal, node, self.visit(node))

    def visit(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or isinstance(node, ast.expr) and not self.is_new(node):
            return node
        return super().visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test, node.body, node.orelse = self.condition(node.test), self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.iter, node.ifs = self.visit(node.iter), [self.condition(test) for test in node.ifs]
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        *first, last = node.values
        node.values = [self.condition(value, "operand") for value in first]
        node.values.append(self.probe("value", self.goal(last, "operand", True), last, self.visit(last)))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        places = [node.left, *node.comparators]
        sides = [self.visit(side) for side in places]
        for n, operator in enumerate(node.ops):
            if isinstance(operator, ORDERINGS):
                goal = self.goal(places[n + 1], "equal case")
                sides[n] = self.probe("lower", goal, node, sides[n])
                sides[n + 1] = self.probe("upper", goal, node, sides[n + 1])
        node.left, *node.comparators = sides
        return node

    def new_fallback(self, call: ast.Call) -> ast.expr | None:
        if len(call.args) != FALLBACKS.get(getattr(call.func, "attr", getattr(call.func, "id", ""))):
            return None
        *others, last = call.args
        return last if self.is_new(last) or not self.is_new(ast.Call(call.func, others, [])) else None

    def visit_Call(self, node: ast.Call) -> ast.expr:
        tests_type = getattr(node.func, "id", "") in ("isinstance", "issubclass", "type")
        fallback = self.new_fallback(node)

        def argument(value: ast.expr) -> Any:
            # A spoiled value mostly keeps its type, so a test of the type could not notice it.
            if value is fallback or isinstance(value, ast.Name) and self.is_new(value) and not tests_type:
                return self.probe("value", self.goal(value, "argument", True), value, value)
            return self.visit(value)

        node.func, node.args = self.visit(node.func), [argument(value) for value in node.args]
        for keyword in node.keywords:
            keyword.value = argument(keyword.value)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        node.body = self.probe("value", self.goal(node, "lambda", True), node, self.visit(node.body))
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return self.probe("value", self.goal(node, "text", True), node, node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if type(node.value) not in (bool, int, float, str, bytes):
            return node
        return self.probe("value", self.goal(node, "constant", True), node, copy.copy(node))


def rewrite(tree: ast.Module, rewriters: dict[ast.stmt, Rewriter]) -> dict[ast.stmt, tuple[list[ast.stmt], list[Any]]]:
    """Gives for each statement what took its place, and its goals."""
    done = {}
    for parent in list(ast.walk(tree)):
        for name in BLOCKS:
            block = getattr(parent, name, None)
            for node in list(block) if isinstance(block, list) else ():
                if rewriter := rewriters.get(node):
                    done[node] = [*rewriter.exceptions(), *rewriter.statement(node)], rewriter.goals
                    at = block.index(node)  # type: ignore[union-attr]
                    block[at : at + 1] = done[node][0]  # type: ignore[index]
    return done
