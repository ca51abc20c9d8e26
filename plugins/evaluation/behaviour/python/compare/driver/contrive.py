"""Makes the cases of last resort, for the branches that no likely input reaches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from .steer import Points
from .vary import CONTRIVED, literal

# Cases for one call, and the most points that one steers.
CASES, MAX_STEERED = 24, 4
# A way that was never taken is tried so often, until so many cases that differ have taken it.
TRIES, ENOUGH = 8, 3

# A point's key, its line, and what happened there: a condition's value, or "" for a call.
Turn = tuple[str, int, str]


def negations(arguments: dict[str, Any], edits: dict[str, str]) -> list[dict[str, str]]:
    """Gives a case's first numbers two negative values each, since one may divide evenly."""
    values = {**arguments, **{path: value for path, source in edits.items() for value in literal(source)}}
    numbers = [(path, abs(value) or 1) for path, value in values.items() if type(value) in (int, float)]
    return [{**edits, path: repr(-value - step)} for path, value in numbers[:3] for step in (0, 1)]


class Contriver:
    def __init__(self, points: Points) -> None:
        self.points = points
        # The conditions, by key, of which a value is a goal that no likely input has met.
        self.wanted: set[str] = set()
        self.natural: set[Turn] = set()
        self.tried: Counter[Turn] = Counter()
        self.taken: Counter[Turn] = Counter()

    def untaken(self, turns: list[Turn]) -> Iterator[Turn]:
        for key, line, value in sorted(turns, key=lambda turn: turn[0] not in self.wanted):
            for other in [str(value != "True")] if value else self.points.exceptions[key]:
                way = key, line, other
                if way not in self.natural and self.tried[way] < TRIES and self.taken[way] < ENOUGH:
                    yield way

    def cases(
        self, natural: list[dict[str, Any]], negated: list[dict[str, str]], run: Callable[[dict[str, str]], Any]
    ) -> Iterator[dict[str, Any]]:
        """Starts from a call's other cases, and from its numbers negated. run gives None for a case that is no use."""
        found = [case for case in natural if case["answer"].get("accident") in (None, "")]
        self.natural.update(turn for case in found for turn in case["answer"]["turns"])
        tried, paths = set(), set()

        def attempt(edits: dict[str, str]) -> list[dict[str, Any]]:
            tried.add(repr(sorted(edits.items())))
            answer = run(edits)
            return [{"edits": edits, "doubt": CONTRIVED, "answer": answer}] if answer else []

        for case in (case for edits in negated for case in attempt(edits)):
            found.append(case)
            yield case
        tried.clear()
        found.sort(key=lambda case: not any(way[0] in self.wanted for way in self.untaken(case["answer"]["turns"])))
        while found and len(tried) < CASES:
            start = found.pop(0)
            path = repr([start["answer"]["turns"], start["answer"]["seen"]])
            if path in paths or sum(name in self.points.texts for name in start["edits"]) == MAX_STEERED:
                continue
            paths.add(path)
            for way in self.untaken(start["answer"]["turns"]):
                edits = {way[0]: way[2], **start["edits"]}
                if len(tried) >= CASES or way[0] in start["edits"] or repr(sorted(edits.items())) in tried:
                    continue
                self.tried[way] += 1
                for case in attempt(edits):
                    self.taken[way] += 1
                    # What lies behind a branch comes before other ways into it.
                    found.insert(0, case)
                    yield case
