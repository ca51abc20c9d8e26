"""Tells a name in a text that must follow a rename from a change to what users see."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from .findings import Findings
from .project import Def
from .refactoring import Refactoring, data_strings
from .syntax import Path, is_prose, read, string, walk
from .text import NAME, is_reference, split_names


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def phrases(text: str) -> Iterator[tuple[str, str]]:
    found = words(text)
    return zip(found, found[1:])


class Wording:
    """An expected text may take a new name that Python itself prints. Any other needs a run without it."""

    def __init__(self, spec: dict[str, Any], source: Refactoring, found: Findings) -> None:
        self.spec, self.source, self.found = spec, source, found

    def allows(self, file: str, test: Path, texts: Iterable[tuple[str, str]], looked_up: bool = False) -> bool:
        """Whether this run takes over some texts that follow a rename, given as (old, new)."""
        if all(self._is_shown(old, new, looked_up) for old, new in texts if old != new):
            return True
        self.found.note("reworded", file, "string", test)
        return not self.spec["keepWording"]

    def _is_shown(self, old: str, new: str, looked_up: bool) -> bool:
        before, after = split_names(old), split_names(new)
        for a, b, rest in zip(before[1::2], after[1::2], before[2::2]):
            if a == b or is_reference(self.source, a, b):
                continue
            names = [x for x, y in zip(re.findall(r"\w+", a), re.findall(r"\w+", b)) if x != y]
            changed = set(words(a)) ^ set(words(b))
            quoted = any(changed.intersection(phrase) for phrase in self._lost_phrases.intersection(phrases(old)))
            # A function's or a field's bare name may have become a command, a key or a column.
            as_code = "." in a or rest.startswith("(") or looked_up and old == a
            if changed & self._reworded or quoted or not as_code and not all(map(self._is_class, names)):
                return False
        return True

    def _is_class(self, name: str) -> bool:
        return any(d.kind == "class" for d in self.source.named.get(name, ()))

    @cached_property
    def _reworded(self) -> set[str]:
        """The words that the product's own strings and data hold more often now, or less."""

        def count(modules: list[Def], tree: str) -> Counter[str]:
            texts = [text for m in modules for text in data_strings(m.node) if not self._is_dotted_name(text)]
            texts += [(read(tree, path) or b"").decode("latin-1") for path in self.spec["productData"] or []]
            return Counter(word for text in texts for word in words(text))

        had = count(self.source.old_modules, self.spec["baseline"])
        has = count(self.source.new_modules, self.spec["workspace"])
        return set(had - has) | set(has - had)

    def _is_dotted_name(self, text: str) -> bool:
        path = tuple(re.split("[.:]", text))
        known = (tree.resolve(path) for tree in (self.source.old, self.source.new))
        return len(path) > 1 and bool(NAME.fullmatch(text)) and any(isinstance(found, Def) for found in known)

    @cached_property
    def _lost_phrases(self) -> set[tuple[str, str]]:
        """The pairs of words that docstrings lost. A command may print its docstring as help."""

        def pairs(modules: list[Def]) -> set[tuple[str, str]]:
            prose = (n for n in walk(m.node for m in modules) if isinstance(n, ast.Expr) and is_prose(n))
            return {pair for node in prose for pair in phrases(string(node.value) or "")}

        return pairs(self.source.old_modules) - pairs(self.source.new_modules)
