"""Puts back the tests that live in other files: doctests, and test functions in a module of the source."""

from __future__ import annotations

import ast
import doctest
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .draft import Text
from .project import Def
from .refactoring import Refactoring
from .syntax import DEFINITIONS, Parsed, Path, is_prose, string, strings, walk
from .text import follow_lines
from .wording import Wording

LITERAL = re.compile(r"""\b\d[\w.]*|"[^"]*"|'[^']*'""")


class Example(NamedTuple):
    source: str
    want: str
    options: tuple[tuple[int, bool], ...]


def examples(text: str) -> list[Example]:
    try:
        found = doctest.DocTestParser().get_examples(text.replace("\r\n", "\n"))
    except ValueError:
        return [Example(text, "", ())]
    return [Example(e.source, e.want, tuple(sorted(e.options.items()))) for e in found]


def followed(source: Refactoring, old: str, new: str) -> str:
    """The baseline's text, with those of the patch's lines that only follow a name."""
    ours, theirs = (text.encode("utf-8", "surrogatepass") for text in (old, new))
    return follow_lines(source, ours, theirs, bare=True)[0].decode("utf-8", "surrogatepass")


def followed_doctest(wording: Wording, file: str, test: Path, old: str, new: str) -> str:
    def texts(text: str) -> list[str]:
        return [part for e in examples(text) for part in (e.want, *LITERAL.findall(e.source))]

    kept = followed(wording.source, old, new)
    return kept if wording.allows(file, test, zip(texts(old), texts(kept))) else old


def keeps_examples(ours: str, theirs: str) -> bool:
    """Whether the patch's doctest has every input and every expected output of the baseline's."""

    def parts(text: str) -> Counter[object]:
        found = examples(text)
        wants: Counter[object] = Counter((e.want, e.options) for e in found if e.want)
        return wants + Counter(literal for e in found for literal in LITERAL.findall(e.source))

    return not parts(ours) - parts(theirs)


def text_of(node: ast.AST) -> str:
    return inspect.cleandoc(string(node) or "")


def docstrings(tree: ast.AST) -> dict[Path, list[ast.expr]]:
    """Those that have examples. A name has several if it is defined several times, as a property is."""
    found: dict[Path, list[ast.expr]] = {}
    stack: list[tuple[Path, ast.AST]] = [((), tree)]
    while stack:
        name, node = stack.pop()
        if isinstance(node, DEFINITIONS):
            name = (*name, node.name)
        if isinstance(node, (ast.Module, *DEFINITIONS)) and node.body and is_prose(first := node.body[0]):
            if isinstance(first, ast.Expr) and examples(text_of(first.value)):
                found.setdefault(name, []).append(first.value)
        stack.extend((name, child) for child in reversed(list(ast.iter_child_nodes(node))))
    return found


class Doctests:
    """Pairs the doctests of the changed source with those that took their place."""

    def __init__(self, source: Refactoring) -> None:
        self.source = source
        self.theirs = {m.file: docstrings(m.node) for m in source.new_modules}

    def places(self, old: Def) -> Iterator[Def]:
        yield old
        known = self.source.before.get(old)
        if known and known.qualname:
            # A caller that took in its code is no heir: it has doctests of its own.
            yield from filter(self.source.is_fresh, self.source.heirs(known))
        elif known:
            yield from (m for m in self.source.new_modules if self.source.becomes(known, m))

    def pairs(self, module: Def) -> Iterator[tuple[Def, Def | None, list[tuple[ast.expr, ast.expr]]]]:
        for name, ours in docstrings(module.node).items():
            old = Def(module.file, name, "", module.node)
            new = next((d for d in self.places(old) if d.qualname in self.theirs.get(d.file, ())), None)
            nodes = list(zip(ours, self.theirs[new.file][new.qualname])) if new else []
            yield old, new, nodes

    def assigned(self, module: Def) -> Iterator[tuple[Def, Def]]:
        """Each definition that went, and its heir, if any doctest is set through __doc__. strays checks that text."""
        own = docstrings(module.node)
        for old in module.descendants():
            if old.kind != "value" and old.qualname not in own and old not in self.source.after:
                heirs = [d for d in self.places(old) if d != old and d.qualname not in self.theirs.get(d.file, ())]
                yield from ((old, heir) for heir in heirs[:1])

    def is_inlined(self, old: Def) -> bool:
        """Whether a private definition is gone, and its doctest has nothing left to call."""
        private = any(part.startswith("_") and not part.endswith("__") for part in old.qualname)
        return private and old not in self.source.after and list(self.places(old)) == [old]

    def strays(self) -> Iterator[str]:
        """The files with new examples outside any docstring, such as in __test__, which cannot be put back."""

        def loose(module: Def) -> list[str]:
            placed = {node for nodes in docstrings(module.node).values() for node in nodes}
            return [text for n in walk([module.node]) if n not in placed and examples(text := text_of(n))]

        had = [text for module in self.source.old_modules for text in loose(module)]
        for module in self.source.new_modules:
            if any(all(examples(followed(self.source, a, b)) != examples(b) for a in had) for b in loose(module)):
                yield module.file


def lines_of(parsed: Parsed, name: str) -> tuple[int, int] | None:
    """The span of a module's last definition of a name, in bytes."""
    for node in reversed(parsed.tree.body):
        if isinstance(node, DEFINITIONS) and node.name == name:
            starts = Text(parsed.text).starts
            return starts[min(n.lineno for n in (node, *node.decorator_list)) - 1], starts[node.end_lineno or 0]
    return None


def put_back_test(wording: Wording, file: str, ours: Parsed, theirs: Parsed, name: str, text: Text) -> bool:
    """Splices the baseline's form of a test into a module of the source, and reports whether that differs."""
    was, now = lines_of(ours, name), lines_of(theirs, name)
    if not was or not now:
        return False
    patched = text.data[now[0] : now[1]].decode()
    original = ours.text.encode()[was[0] : was[1]].decode()
    kept = followed(wording.source, original, patched)
    if not wording.allows(
        file, (name,), zip(*(strings(walk([ast.parse(code)], is_prose)) for code in (original, kept)))
    ):
        kept = original
    if ast.dump(ast.parse(kept)) == ast.dump(ast.parse(patched)):
        return False
    text.splices = [splice for splice in text.splices if not now[0] <= splice[0] < now[1]]
    text.splices.append((*now, kept + text.newline))
    return True
