"""A baseline test file and the edits that were accepted for it.

Edits are spliced into the baseline's text, and every statement keeps its line.
"""

from __future__ import annotations

import ast
import copy
import io
import re
import tokenize
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from .project import Def
from .refactoring import Refactoring
from .scope import Import
from .syntax import FUNCTIONS, Path
from .units import TestFile, Unit


class Draft:
    def __init__(self, file: TestFile, source: Refactoring) -> None:
        self.file, self.scope, self.source = file, file.scope, source
        # A replacement may hold nodes of the baseline, which may be replaced in turn.
        self.replaced: dict[ast.AST, ast.AST] = {}
        self.renamed: dict[ast.AST, str] = {}
        # Imports that are taken out, and the statements that come after each import statement.
        self.dropped: set[ast.alias] = set()
        self.inserted: dict[ast.stmt, list[str]] = {}
        self.appended: list[str] = []
        self.accepted: dict[tuple[Unit, str], None] = {}
        # The names that changed under each node, as (old, new). Test ids may show them.
        self.spellings: dict[ast.AST, list[tuple[str, str]]] = {}
        # How the patch's own nodes read once its temporary variables are put in. None leaves a node out.
        self.theirs: dict[ast.AST, ast.AST | None] = {}
        # Uses of a name that the patch left behind, and what the other uses of such names now stand for.
        self.stale: set[ast.AST] = set()
        self.rebound: dict[ast.AST, Path] = {}
        self._aliases: dict[Path, str] = {}

    def accept(self, unit: Unit, kind: str) -> None:
        self.accepted[unit, kind] = None

    def insert(self, after: Import, statement: str) -> None:
        statements = self.inserted.setdefault(after.statement, [])
        if statement not in statements:
            statements.append(statement)

    def _split(self, path: Path) -> int:
        """How much of a name is the module to import."""
        size, target = self.source.new.module_length(path), self.source.new.resolve(path)
        return size - (size == len(path) > 1 and not (isinstance(target, Def) and target.kind == "module"))

    def rebind(self, item: Import, path: Path) -> None:
        """Points an imported name at its heir. The local name stays, so that it cannot clash with another."""
        if self._split(path) == len(path) - 1:
            self.insert(item, f"from {'.'.join(path[:-1])} import {path[-1]} as {item.local}")
        else:
            self.insert(item, f"{item.local} = {ast.unparse(self.reference(path, item))}")

    def reference(self, path: Path, anchor: Import | None) -> ast.expr:
        """An expression for a name of the patched source. It is imported beside anchor, under a name of its own."""
        size = self._split(path)
        module = ".".join(path[:size])
        node: ast.expr
        if anchor:
            alias = self._aliases.setdefault(path[:size], f"_followed{len(self._aliases)}_{path[size - 1]}")
            self.insert(anchor, f"import {module} as {alias}")
            node = ast.Name(alias, ast.Load())
        else:
            node = ast.parse(f"__import__('importlib').import_module({module!r})", mode="eval").body
        self.scope.made[node] = path[:size]
        for name in path[size:]:
            node = ast.Attribute(node, name, ast.Load())
        return node

    def render(self) -> bytes:
        parsed = self.file.parsed
        text = Text(parsed.text)
        stack: list[ast.AST] = [parsed.tree]
        while stack:
            node = stack.pop()
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self._render_import(node, text)
            elif isinstance(node, ast.expr) and self._is_rewritten(node):
                text.put_expression(node, ast.unparse(substitute(node, self.replaced, self.renamed)))
            else:
                children = list(ast.iter_child_nodes(node))
                if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.keyword)) and node in self.renamed:
                    text.put_name(node, self.renamed[node])
                if isinstance(node, FUNCTIONS) and node.args in self.replaced:
                    text.put_parameters(node, ast.unparse(substitute(node.args, self.replaced, self.renamed)))
                    children.remove(node.args)
                stack.extend(children)
        result = text.result() + "".join(text.newline + line + text.newline for line in self.appended)
        ast.parse(result)
        return result.encode(parsed.encoding, "backslashreplace")

    def _is_rewritten(self, node: ast.expr) -> bool:
        if isinstance(node, ast.JoinedStr):  # before Python 3.12, positions inside one are wrong
            return any(n in self.replaced or n in self.renamed for n in ast.walk(node))
        return node in self.replaced or isinstance(node, ast.Lambda) and node.args in self.replaced

    def _render_import(self, node: ast.Import | ast.ImportFrom, text: Text) -> None:
        kept = copy.copy(node)
        kept.names = [alias for alias in node.names if alias not in self.dropped]
        if len(kept.names) < len(node.names) or node in self.inserted:
            statements = [ast.unparse(kept)] * bool(kept.names) + self.inserted.get(node, [])
            text.put_statement(node, "; ".join(statements) or "pass")


def substitute(node: Any, replaced: Mapping[ast.AST, ast.AST], renamed: Mapping[ast.AST, str]) -> Any:
    """A copy of a node, or of a list of them, with the edits made."""
    if isinstance(node, list):
        return [substitute(item, replaced, renamed) for item in node]
    if not isinstance(node, ast.AST):
        return node
    result = copy.copy(replaced.get(node, node))
    for name, value in ast.iter_fields(result):
        setattr(result, name, substitute(value, replaced, renamed))
    if isinstance(result, ast.keyword) and node in renamed:
        result.arg = renamed[node]
    return result


class Text:
    """Source text as UTF-8, in which the tree counts its columns."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self.starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.splices: list[tuple[int, int, str]] = []

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        end = self.starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return self.starts[node.lineno - 1] + node.col_offset, end

    def padding(self, start: int, end: int, code: str) -> str:
        return self.newline * (self.data.count(b"\n", start, end) - code.count("\n"))

    def put_expression(self, node: ast.expr, code: str) -> None:
        start, end = self.span(node)
        padding = self.padding(start, end, code)
        self.splices.append((start, end, f"({code}{padding})" if padding else code))

    def put_statement(self, node: ast.stmt, code: str) -> None:
        start, end = self.span(node)
        padding = self.padding(start, end, code)
        self.splices.append((start, end, f"{code}; ({padding})" if padding else code))

    def put_name(self, node: ast.stmt | ast.keyword, name: str) -> None:
        start, end = self.span(node)
        if found := re.compile(rb"(?:(?:async|def|class)[\s\\]+)*([\w\x80-\xff]+)").match(self.data, start, end):
            self.splices.append((found.start(1), found.end(1), name))

    def put_parameters(self, node: ast.stmt, code: str) -> None:
        start, end = self.span(node)
        header = self.data[start:end].decode()
        lines = io.StringIO(header).readlines()
        depth, edges = 0, []
        for token in tokenize.generate_tokens(iter(lines).__next__):
            if token.type == tokenize.OP and token.string in "()":
                depth += 1 if token.string == "(" else -1
                row, column = token.start
                edges.append(start + len(("".join(lines[: row - 1]) + lines[row - 1][:column]).encode()))
                if not depth:
                    break
        self.splices.append((edges[0] + 1, edges[-1], code + self.padding(edges[0], edges[-1], code)))

    def result(self) -> str:
        parts, at = [], 0
        for start, end, code in sorted(self.splices):
            parts += [self.data[at:start], code.encode()]
            at = end
        return b"".join([*parts, self.data[at:]]).decode()
