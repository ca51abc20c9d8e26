"""Describes a value as short texts by path, without running any of its code."""

from __future__ import annotations

import collections
import enum
import functools
import hashlib
import io
import math
import os
import re
import tempfile
import types
from typing import Any

MAX_DEPTH, MAX_ITEMS, MAX_TEXT = 5, 60, 2000
SCALARS = (type(None), bool, int, float, str, bytes)
SEQUENCES = (list, tuple, collections.deque)
# The modules whose objects say all about themselves in their repr.
PRINTABLE = {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid", "zoneinfo"}
# What says where code is or runs, and not what it does.
PLACES = [
    (re.compile(re.escape(os.getcwd())), "<root>"),
    (re.compile(re.escape(tempfile.gettempdir()) + r"(/pytest-of-[^/]+/pytest-\d+|/tmp\w{8})?(?=/|\b)"), "<tmp>"),
    (re.compile(r"0x[0-9a-f]{8,}|(?<=id=')\d{8,}"), "<address>"),
    (re.compile(r'(?<=\.py:)\d+|(?<=\.py", line )\d+'), "<line>"),
    (re.compile(r"Traceback \(most recent call last\):.*", re.DOTALL), "<traceback>"),
]
ANY_PLACE = re.compile(r"/|0x|id='|\.py|Traceback")
MANGLING = re.compile(r"^_[A-Z][^\W_]*(?=__\w)")
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))


def scrub(text: str) -> str:
    if ANY_PLACE.search(text):
        for pattern, name in PLACES:
            text = pattern.sub(name, text)
    if len(text) > MAX_TEXT:
        return f"{text[:MAX_TEXT]}... {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
    return text


def is_plain(value: Any, room: int = 40) -> bool:
    """Whether the repr of a value is a short literal that makes it again."""
    pending = [value]
    while pending and room > 0:
        value, room = pending.pop(), room - 1
        kind = type(value)
        if kind in (list, tuple, set, dict) and len(value) <= room:
            pending += [*value, *value.values()] if kind is dict else value
        elif kind not in SCALARS or kind is float and not math.isfinite(value) or kind is int and abs(value) > 1e99:
            return False
    return not pending


def plain_text(value: Any) -> str:
    """Leaves out what equality ignores, and rounding errors."""
    kind = type(value)
    if kind is dict:
        return "{" + ", ".join(sorted(f"{plain_text(k)}: {plain_text(v)}" for k, v in value.items())) + "}"
    if kind is set and value:
        return "{" + ", ".join(sorted(map(plain_text, value))) + "}"
    if kind is list:
        return "[" + ", ".join(map(plain_text, value)) + "]"
    if kind is tuple:
        return "(" + ", ".join(map(plain_text, value)) + "," * (len(value) == 1) + ")"
    return repr(float(f"{value:.12g}") + 0.0 if kind is float else value)


def is_mock(value: Any) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in type(value).__mro__)


def attributes(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for base in type(value).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is types.MemberDescriptorType:
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:
                    pass
    try:
        found.update(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        pass
    hidden = ("_", "method_calls") if is_mock(value) else ("__",)
    found = {name: item for name, item in found.items() if type(name) is str and not name.startswith(hidden)}
    # Python adds the name of its class to a field that starts with __, and either may be renamed.
    written = {MANGLING.sub("", name): item for name, item in found.items()}
    return written if len(written) == len(found) else found


def open_up(value: Any) -> tuple[str, dict[str, Any]]:
    """A value's own text, and its parts by the step that leads to each. A step that starts with ._ is private."""
    kind = type(value)
    if is_plain(value):
        return plain_text(value), {}
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__}.{value._name_}", {}
    if issubclass(kind, type):
        return f"class {value.__name__}", {}
    if kind is types.ModuleType:
        return "a module", {"._name": value.__name__}
    if kind is types.FunctionType:
        cells = zip(value.__code__.co_freevars, value.__closure__ or ())
        held = {f"._closure.{name}": cell.cell_contents for name, cell in cells if cell != types.CellType()}
        held.update({f"._attribute {name}": item for name, item in vars(value).items() if name != "__wrapped__"})
        return "a function", held if "<" in value.__qualname__ else {"._name": value.__name__, **held}
    if kind in (types.MethodType, types.BuiltinFunctionType):
        return "a function", {"._name": getattr(value, "__name__", ""), "._self": value.__self__}
    if kind is functools.partial:
        return "a function", {"._func": value.func, "._args": value.args, "._keywords": value.keywords}
    if kind is re.Pattern:
        return "a pattern", {"._pattern": value.pattern, "._flags": value.flags}
    if kind is re.Match:
        return f"a match of {(value.group(), *value.groups())!r}", {}
    if issubclass(kind, VIEWS):
        return f"a {kind.__name__}", {"._items": list(value)}
    if kind in (io.StringIO, io.BytesIO):
        return "a closed stream" if value.closed else f"a stream with {value.getvalue()!r}", {}
    if kind in (float, complex, range, slice, bytearray) or str(kind.__module__).partition(".")[0] in PRINTABLE:
        return repr(value), {}
    if kind is int:
        return hex(value)[2:], {}
    parts = {f".{name}": item for name, item in sorted(attributes(value).items())}
    for base in (str, bytes, int, float):
        if issubclass(kind, base):
            return f"{kind.__name__}({base.__repr__(value)})", parts
    if issubclass(kind, collections.OrderedDict):
        parts["._order"] = list(collections.OrderedDict.keys(value))
    for container in (*SEQUENCES, dict, set, frozenset):
        if issubclass(kind, container):
            return open_container(value, container, parts if kind is container else {**parts, "._type": kind})
    if issubclass(kind, BaseException):
        parts["._args"] = value.args
    if kind.__name__.startswith("_") or "<locals>" in kind.__qualname__:
        return "an object", {**parts, "._type": kind}
    return f"a {kind.__name__}", parts


def open_container(value: Any, base: Any, parts: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    content = dict(dict.items(value)) if base is dict else base(base.__iter__(value))
    if is_plain(content):
        return plain_text(content), parts
    if base is dict:
        items = {f"[{brief(key)}]": item for key, item in list(content.items())[-MAX_ITEMS:]}
    else:
        ordered = list(content) if base in SEQUENCES else sorted(map(brief, content))
        ends = [n for n in range(min(len(ordered), 9999)) if min(n, len(ordered) - n) < MAX_ITEMS // 2]
        items = {f"[{n}]": ordered[n] for n in ends}
    return f"a {base.__name__} of {len(content)}", {**parts, **items}


def brief(value: Any) -> str:
    return scrub(open_up(value)[0])


def describe(name: str, value: Any, room: int) -> dict[str, str]:
    """Goes as many whole levels deep as fit in room, so that one more attribute hides none of the others."""
    texts: dict[str, str] = {}
    level, opened = {name: value}, set()
    for depth in range(MAX_DEPTH):
        if depth > 1 and len(texts) + len(level) > room:
            break
        below = {}
        for path, item in level.items():
            text, parts = open_up(item)
            texts[path] = scrub(text)
            if parts and id(item) not in opened:
                opened.add(id(item))
                below.update({path + step: part for step, part in parts.items()})
        level = below
    return texts
