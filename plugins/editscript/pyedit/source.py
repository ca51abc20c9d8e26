"""One file's text. It changes only by spans, so every other byte stays as it was."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Union

from .scopes import Scopes

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
Located = Union[ast.stmt, ast.expr, ast.alias, ast.arg, ast.keyword]


class StepError(Exception):
    """The step does not fit the repository, or is malformed."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def word(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")


def defined_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
    return []


def is_text(statement: ast.AST) -> bool:
    """Whether it is a docstring, or a string that stands for a comment."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def spliced(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda e: e[:2]):
        if edit.start < done:
            raise StepError(f"two of its edits overlap at {text[edit.start : edit.start + 40]!r}")
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join(parts) + text[done:]


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        text = content.decode("utf-8", "surrogateescape")
        self.bom = "\ufeff" if text.startswith("\ufeff") else ""
        self.newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        self.text = text[len(self.bom) :].replace(self.newline, "\n")

    def content(self) -> bytes:
        return (self.bom + self.text.replace("\n", self.newline)).encode("utf-8", "surrogateescape")

    def edit(self, *edits: Edit) -> None:
        """Applies the edits together. Nodes that were read before are then out of date."""
        if edits:
            self.text = spliced(self.text, edits)
            for cached in ("tree", "scopes", "line_starts"):
                self.__dict__.pop(cached, None)

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return ast.parse(self.text)
        except (SyntaxError, ValueError) as error:
            raise StepError(f"{self.path} is not valid Python: {error}") from None

    def parses(self) -> bool:
        try:
            return bool(self.tree)
        except StepError:
            return False

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.tree)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(m.end() for m in re.finditer("\n", self.text))]

    def offset(self, line: int, column: int) -> int:
        start = self.line_starts[line - 1]
        # The parser counts columns in bytes.
        return start + len(self.text[start : start + column].encode()[:column].decode())

    def start(self, node: Located) -> int:
        return self.offset(node.lineno, node.col_offset)

    def end(self, node: Located) -> int:
        return self.offset(node.end_lineno or 0, node.end_col_offset or 0)

    def code(self, node: Located) -> str:
        return self.text[self.start(node) : self.end(node)]

    def replacing(self, node: Located, text: str) -> Edit:
        return Edit(self.start(node), self.end(node), text)

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        return self.text.find("\n", offset) + 1 or len(self.text)

    def indentation(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : self.line_end(offset)].rstrip("\n")
        return line[: len(line) - len(line.lstrip(" \t"))]

    def lines(self, statement: ast.stmt) -> Edit:
        """A statement's whole lines, with its decorators, the comments directly above, and those that end its body."""
        first: Located = next(iter(getattr(statement, "decorator_list", [])), statement)
        start = self.line_start(self.start(first))
        above = start
        while above and self.text[self.line_start(above - 1) : above].lstrip().startswith("#"):
            above = self.line_start(above - 1)
        end = self.line_end(self.end(statement))
        inner = re.compile(rf"({self.indentation(start)}[ \t]+#.*\n)*").match(self.text, end)
        end = inner.end() if inner and isinstance(statement, DEFINITIONS) else end
        # Comments at the very top are about the file: a licence, or an interpreter.
        return Edit(above or start, end)

    def cut(self, statement: ast.stmt) -> None:
        """Removes a statement, and the narrower of the gaps around it."""
        start, end, _ = self.lines(statement)
        before, after = self.text[:start].rstrip("\n"), self.text[end:].lstrip("\n")
        gap = max(start - len(before), len(self.text) - end - len(after) + 1) if after else 1
        self.edit(Edit(len(before), len(self.text) - len(after), "\n" * gap if before else ""))

    def paste(self, offset: int, code: str, gap: int) -> None:
        """Inserts lines between two others, with at least gap blank lines on each side."""
        before, after = self.text[:offset].rstrip("\n"), self.text[offset:].lstrip("\n")
        end = len(self.text) - len(after)
        above, below = max(offset - len(before), gap + 1), max(end - offset, gap) + 1
        text = "\n" * above * bool(before) + code.strip("\n") + "\n" * (below if after else 1)
        self.edit(Edit(len(before), end, text))

    def reindented(self, statement: ast.stmt, indentation: str) -> str:
        """A statement's lines at another depth. Lines inside a string stay, since they are its value."""
        texts = {n.value for n in ast.walk(statement) if isinstance(n, ast.Expr) and is_text(n)}
        fixed = {
            self.line_starts[line]
            for n in ast.walk(statement)
            if isinstance(n, (ast.Constant, ast.JoinedStr)) and n not in texts and self.code(n)[-3:] in ('"""', "'''")
            for line in range(n.lineno, n.end_lineno or 0)
        }
        start, end, _ = self.lines(statement)
        old = self.indentation(self.start(statement))
        return re.sub(
            rf"(?m)^{old}(?=.)",
            lambda m: m[0] if start + m.start() in fixed else indentation,
            self.text[start:end],
        )

    def find(self, name: str) -> list[ast.stmt]:
        """The statements that define a name such as Class.method. Overloads make it several."""
        found: list[ast.stmt] = []
        body = self.tree.body
        for part in name.split("."):
            found = [s for s in body if part in defined_names(s)]
            body = [inner for s in found if isinstance(s, DEFINITIONS) for inner in s.body]
        if not found:
            raise StepError(f"{self.path} does not define {name}")
        return found

    def find_one(self, name: str) -> ast.stmt:
        found = self.find(name)
        if len(found) > 1:
            raise StepError(f"{self.path} defines {name} {len(found)} times")
        return found[0]
