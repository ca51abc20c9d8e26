"""Follows names inside strings, data files and settings."""

from __future__ import annotations

import difflib
import re

from .refactoring import Refactoring
from .syntax import Path

NAME = re.compile(r"([^\W\d]\w*(?:[./:]\w+)*)")
FROM_IMPORT = re.compile(r"\bfrom ([\w.]+) import (\w+)(?![\w,])")
# A line is compared with this many of the lines that took its place.
MAX_CANDIDATES = 200


def split_names(text: str) -> list[str]:
    """The names in a text at the odd places, and what is around them at the even ones."""
    return NAME.split(FROM_IMPORT.sub(r"from \1.\2", text))


def is_reference(source: Refactoring, old: str, new: str) -> bool:
    """Whether old is a full dotted name, and new is where that went."""
    path = _parts(source, old)
    return len(path) > 1 and source.follows_target(path, _parts(source, new))


def follows_text(source: Refactoring, old: str, new: str, bare: bool = True) -> bool:
    """Whether two texts differ only in names that the source changed. Without bare, only in full dotted names."""
    if old == new:
        return False
    before, after = split_names(old), split_names(new)
    if before[::2] != after[::2]:
        return False
    return all(a == b or _follows_name(source, a, b, bare) for a, b in zip(before[1::2], after[1::2]))


def _follows_name(source: Refactoring, old: str, new: str, bare: bool) -> bool:
    if is_reference(source, old, new):
        return True
    a, b = _parts(source, old), _parts(source, new)
    if not bare or re.sub(r"\w+", "", old) != re.sub(r"\w+", "", new) or len(a) != len(b):
        return False
    if len(a) > 1 and source.old.file_of(a[:1]) and source.old.resolve(a):
        return False  # the full name is known, and it did not go there
    if old in source.lost_data:
        return False  # a key or a value that changed along with a name is behaviour
    return all(x == y or source.renamed(x, y, modules=len(a) > 1) for x, y in zip(a, b))


def _parts(source: Refactoring, name: str) -> Path:
    if "/" in name and name.endswith(".py"):
        return source.old.name_of(name)
    return tuple(re.split(r"[./:]", name))


def follow_lines(source: Refactoring, old: bytes, new: bytes, bare: bool) -> tuple[bytes, bool]:
    """Returns old with the changed lines that follow the source, and whether any other change was left out."""
    lines = old.splitlines(keepends=True)
    before, after = ([line.decode("latin-1") for line in data.splitlines()] for data in (old, new))
    left_out = False
    for tag, i1, i2, j1, j2 in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            continue
        spare = after[j1:j2]
        for i in range(i1, i2):
            for j, line in enumerate(spare[:MAX_CANDIDATES]):
                if line == before[i] or follows_text(source, before[i], line, bare):
                    lines[i] = spare.pop(j).encode("latin-1") + lines[i][len(before[i]) :]
                    break
            else:
                left_out = True
        left_out = left_out or bool(spare)
    return b"".join(lines), left_out
