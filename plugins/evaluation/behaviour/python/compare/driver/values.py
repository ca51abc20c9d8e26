"""Makes plain values: those near a given one, and smaller ones."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

MAX_CONSTANTS = 12


def interleave(*sources: Iterable[Any]) -> Iterator[Any]:
    """Takes from each in turn, so that a budget cuts them all alike."""
    missing = object()
    return (item for row in itertools.zip_longest(*sources, fillvalue=missing) for item in row if item is not missing)


class Neighbours:
    def __init__(self, constants: list[Any]) -> None:
        self.texts = list(dict.fromkeys(c for c in constants if type(c) is str and 0 < len(c) < 60))[:MAX_CONSTANTS]
        self.data = list(dict.fromkeys(c for c in constants if type(c) is bytes and c))[:MAX_CONSTANTS]
        numbers = list(dict.fromkeys(c for c in constants if type(c) in (int, float)))[:MAX_CONSTANTS]
        self.numbers = [n + step for step in (0, 1, -1) for n in numbers]
        self.lengths = [n for n in self.numbers if type(n) is int and 3 < n < 300][:6]

    def near(self, value: Any, resize: bool = False) -> Iterator[Any]:
        """Values of the same kind. A tuple is taken for a record, and keeps its length unless resize is set."""
        kind = type(value)
        if kind is bool:
            yield not value
        elif kind in (int, float):
            usual = [0, 1, value + 1, max(value - 1, 0), 2, 3, value * 2, 7, 10, 100, value + 0.5]
            yield from (kind(n) for n in interleave(self.numbers, usual))
        elif kind is str:
            yield from self.near_text(value, self.texts)
        elif kind is bytes:
            texts = [data.decode("latin-1") for data in self.data]
            yield from (text.encode("latin-1", "replace") for text in self.near_text(value.decode("latin-1"), texts))
        elif kind is dict:
            yield from self.near_dict(value)
        elif kind in (list, set) or resize:
            yield from map(kind, interleave(self.resized(list(value)), self.altered(list(value))))
        elif kind is tuple:
            yield from map(tuple, self.altered(list(value)))

    def near_text(self, text: str, constants: list[str]) -> Iterator[str]:
        marks = [c for c in dict.fromkeys(text) if not c.isalnum()][:3]
        return interleave(
            constants,
            (f"a{c}b{c}c" for c in constants + marks),
            ["", "a", text + "x", f" {text} ", text.swapcase(), "Ab cD", text[1:], text[:-1], text * 2, "12", "é\n"],
            ["a\nb", "a\0", "-"],
            (made for c in constants + marks for made in (text + c, c + text, f"a{c}b", c + c, f"{c}a{c}", c.upper())),
            (a + b for a, b in itertools.permutations(constants[:4], 2)),
            ("a" * n for n in self.lengths),
        )

    def resized(self, items: list[Any]) -> Iterator[list[Any]]:
        yield from ([], items[:1], items[1:], items * 2, items[::-1], items[:-1])
        others = list(itertools.islice(self.near(items[0]), 8)) if items else []
        yield from (others[:3], others, *([*items, other] for other in others), *([other, *items] for other in others))
        yield from ((items * n)[:n] for n in self.lengths)

    def altered(self, items: list[Any]) -> Iterator[list[Any]]:
        def at(n: int) -> Iterator[list[Any]]:
            return ([*items[:n], other, *items[n + 1 :]] for other in self.near(items[n]))

        return interleave(*map(at, range(min(len(items), 4))))

    def near_dict(self, value: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        keys, sample = list(value), next(iter(value.values()), "a")
        more = self.near(keys[0]) if keys else self.texts
        return interleave(
            [{}, *({k: v for k, v in value.items() if k != key} for key in keys[:4])],
            (dict(zip(keys, values)) for values in self.altered(list(value.values()))),
            ({**value, key: sample} for key in itertools.islice(more, 12)),
        )


def smaller(value: Any) -> Iterator[Any]:
    kind = type(value)
    if kind in (int, float) and value:
        yield from map(kind, (0, 1, value // 2))
    elif kind is dict:
        yield from ({k: v for k, v in value.items() if k != key} for key in value)
    elif kind in (str, bytes, list):
        half = len(value) // 2
        yield from (value[:half], value[half:], *(value[:n] + value[n + 1 :] for n in range(min(len(value), 12))))
    if kind in (list, tuple):
        for n, item in enumerate(value[:4]):
            yield from (kind([*value[:n], less, *value[n + 1 :]]) for less in itertools.islice(smaller(item), 3))
