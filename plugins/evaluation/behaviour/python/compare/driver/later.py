"""Looks for what a call changes for later calls, though its own result is right. Only for use in a fork."""

from __future__ import annotations

import collections
import itertools
import types
from typing import Any

from .describe import MAX_ITEMS, attributes, brief, describe
from .hook import Entry
from .observe import GLOBAL_ROOM, Call, drive

MUTABLE = (list, dict, set, bytearray, collections.deque)
MAX_DEPTH, MAX_LEVEL = 3, 300


def within(values: list[Any]) -> dict[int, Any]:
    """The mutable containers in some values, by identity."""
    found: dict[int, Any] = {}
    for _ in range(MAX_DEPTH):
        found.update({id(value): value for value in values if type(value) in MUTABLE})
        values = [part for value in values[:MAX_LEVEL] for part in itertools.islice(parts(value), MAX_ITEMS)]
    return found


def parts(value: Any) -> Any:
    if type(value) in (list, tuple, dict):
        return value.values() if type(value) is dict else value
    return () if issubclass(type(value), (type, types.ModuleType)) else attributes(value).values()


def lasting(call: Call) -> set[int]:
    """The identities of what outlives a call: variables of modules and classes, and defaults."""
    values = [value for name, value in list(call.function.__globals__.items()) if not name.startswith("__")]
    holders = [value for value in values if issubclass(type(value), (type, types.ModuleType))]
    values += [value for holder in holders for value in list(vars(holder).values())]
    for function in [value for value in values if type(value) is types.FunctionType]:
        values += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return set(map(id, values))


def handed_out(call: Call, given: dict[int, Any]) -> dict[str, str]:
    """Names the lasting containers that a caller now holds and was not given. Its changes reach the next caller."""
    held = within([call.result, *call.arguments.values()])
    new = held.keys() - given.keys()
    shared = sorted(brief(held[identity]) for identity in new & lasting(call)) if new else []
    return {"._shares with later calls": ", ".join(shared)} if shared else {}


def sequel(call: Call, entries: list[Entry]) -> dict[str, str]:
    """Makes a method's call again, and then calls the other targets of its class, with its arguments or none."""
    texts: dict[str, str] = {}
    given, prefix = list(call.arguments.values()), call.entry.place["name"].rpartition(".")[0]
    others = [e for e in entries if e.fields["target"] >= 0 and e.place["name"].rpartition(".")[0] == prefix]
    for number, entry in enumerate([call.entry, *others]):
        count = len(entry.fields["parameters"])
        if number and (not entry.function or entry.place["name"].endswith(".__init__") or count not in (1, len(given))):
            continue
        items: list[Any] = []
        try:
            result = drive(entry.function(*given[:count]) if number else call.make(), lambda: None, items)
        except BaseException as error:
            result = type(error)
        texts.update(describe(f"._then call {number} gives", items or result, GLOBAL_ROOM))
    return texts
