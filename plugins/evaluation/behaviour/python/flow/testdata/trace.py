"""Runs pairs of functions on objects that record what is done to them, and prints the pairs that differ."""

import inspect
import json
import sys
import zlib
from collections.abc import Iterator
from types import FunctionType
from typing import Any, cast

SEEDS = 30
# The failures of a read, which may come before or after the values around it are computed.
MISREADS = (AttributeError, TypeError, NameError)


class A(Exception):
    """A failure that some of the code catches."""


class B(Exception):
    """Another."""


class World:
    """The state of all objects, which is a hash of all that was done to them."""

    def __init__(self, seed: int) -> None:
        self.state = seed
        self.trace: list[str] = []
        self.seen: list[object] = []

    def pick(self, what: str, count: int) -> int:
        return zlib.adler32(str(zlib.crc32(f"{self.state} {what}".encode())).encode()) // 7 % count

    def value(self, what: str) -> Any:
        name = str(zlib.crc32(f"{self.state} {what}".encode()))
        return None if self.pick(what, 8) == 0 else Thing(self, name)

    def show(self, value: object) -> str:
        if isinstance(value, tuple):
            return str([self.show(item) for item in value])
        if isinstance(value, list | dict):
            self.seen.append(value)
            return f"{[other is value for other in self.seen].index(True)} {value}"
        if isinstance(value, FunctionType):
            return self.show(value(*[Thing(self, "argument")] * value.__code__.co_argcount))
        if inspect.isgenerator(value):
            return str([self.show(item) for item in value])
        return repr(value)

    def act(self, *parts: object) -> Any:
        self.trace.append(self.show(parts) + repr(sys.exc_info()[1]).partition("(")[0])
        self.state = zlib.crc32(f"{self.state} {self.trace[-1]}".encode())
        if len(self.trace) > 60:
            raise SystemExit
        if self.pick("fails", 9) == 0:
            raise [A, B, KeyError][self.pick("how", 3)]
        return self.value("result")


class Thing:
    """An ordinary object, in the sense of the package's comment."""

    world: World
    name: str

    def __init__(self, world: World, name: str) -> None:
        vars(self).update(world=world, name=name)

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def __hash__(self) -> int:
        return hash(self.name)

    def __getattr__(self, name: str) -> Any:
        if name in ("fixed", "do", "append"):
            return Thing(self.world, f"{self.name}.{name}")
        return self.world.value(f"{self}.{name}")

    def __setattr__(self, name: str, value: object) -> None:
        self.world.act("set", self, name, value)

    def __call__(self, *args: object, **keywords: object) -> Any:
        keywords.pop("stacklevel", None)
        return self.world.act(self, args, tuple(keywords.items()))

    def __bool__(self) -> bool:
        return self.world.pick(f"truth {self}", 2) == 0

    def __contains__(self, item: object) -> bool:
        return self.world.pick(f"{item!r} in {self}", 2) == 0

    def __lt__(self, other: object) -> bool:
        return self.world.pick(f"{self} < {other!r}", 2) == 0

    def __le__(self, other: object) -> bool:
        return self.world.pick(f"{self} <= {other!r}", 2) == 0

    def __getitem__(self, key: object) -> Any:
        return self.world.value(f"{self}[{key!r}]")

    def __iter__(self) -> Iterator[Any]:
        return iter([self.world.act("item", self) for _ in range(self.world.pick(f"size {self}", 4))])

    def __enter__(self) -> Any:
        return self.world.act("enter", self)

    def __exit__(self, kind: object, *_: object) -> None:
        self.world.act("exit", self, kind)


def run(code: Any, seed: int) -> tuple[list[str], str]:
    world = World(seed)
    names: dict[str, Any] = {"A": A, "B": B, "cast": cast, "g": Thing(world, "g"), "h": Thing(world, "h")}
    try:
        exec(code, names)
        helpers = {name: value for name, value in names.items() if name[0] == "_" and callable(value)}
        receiver = type("Own", (Thing,), helpers)(world, "self")
        return world.trace, world.show(names["f"](receiver, *map(world.value, "abc")))
    except MISREADS:
        return [], "misread"
    except (Exception, SystemExit) as error:
        return world.trace, "raised " + type(error).__name__


def differ(sources: list[str]) -> bool:
    try:
        codes = [compile(source, "f.py", "exec") for source in sources]
    except SyntaxError:
        return False
    for seed in range(SEEDS):
        old, new = (run(code, seed) for code in codes)
        ends = sorted([old[1], new[1]])
        if old != new and not (ends[0] == "misread" and ends[1].startswith("raised")):
            return True
    return False


json.dump([differ(sources) for sources in json.load(sys.stdin)], sys.stdout)
