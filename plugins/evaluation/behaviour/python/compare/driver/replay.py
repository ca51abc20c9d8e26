"""Runs the cases that were found, and tries the mutants on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from .hook import Entry
from .isolate import isolated
from .observe import Call
from .plan import Plan
from .trial import Trials
from .vary import shrunk

# Runs of a mutant: through one entry, and on cases that look alike.
TRIES, ALIKE_TRIES = 40, 2
# After so many cases that end at a limit, a call's others are given up.
MAX_ENDED = 3
SHRUNK_CASES = 80


def differing(a: dict[str, str], b: dict[str, str]) -> set[str]:
    return {path for path in {*a, *b} if a.get(path) != b.get(path)}


def unstable(a: dict[str, str], b: dict[str, str]) -> list[str]:
    """How the paths start that two runs of one code disagree on. A path may itself hold what changes."""
    starts = set()
    for path in differing(a, b):
        outward = " " in path and not path.startswith(("leaves", "result", "._"))
        starts.add(path if path in a and path in b else path.partition(" " if outward else "[")[0])
    return sorted(starts)


class Replayer:
    def __init__(self, task: dict[str, Any], plan: Plan, trials: Trials, emit: Callable[..., None]) -> None:
        self.plan, self.trials, self.emit, self.shrink = plan, trials, emit, task["shrink"]
        self.calls = {(call["entry"], call["test"], call["ordinal"]): call for call in task["calls"]}
        self.mutants = {goal["id"] for goal in plan.goals if goal["mutant"]}
        self.tries: Counter[Any] = Counter()

    def is_done(self) -> bool:
        return not any(test for _, test, _ in self.calls)

    def recorded(self, entry: Entry, ordinal: int, function: Any, variables: dict[str, Any]) -> None:
        if (entry.key, self.plan.hook.test, ordinal) in self.calls:
            self.replay(Call(entry, function, variables), self.plan.hook.test, ordinal)

    def generated(self, call: Call) -> None:
        self.replay(call, "", 0)

    def replay(self, call: Call, test: str, ordinal: int) -> None:
        cases, ended = self.calls.pop((call.entry.key, test, ordinal))["cases"], 0
        if self.shrink:
            cases = [{"edits": edits} for edits in shrunk(cases[0]["edits"], SHRUNK_CASES)]
        done = []
        for case in cases:
            answer = self.trials.run(call, case["edits"])
            if "seen" in answer:
                earlier = case.get("seen") or answer["seen"]
                answer["unstable"] = case.get("unstable") or unstable(earlier, answer["seen"])
                answer["noticed"] = self.notice(call, case["edits"], answer)
            done.append({"edits": case["edits"], "answer": answer})
            ended += not answer.get("ended", "could not").startswith("could not")
            if ended == MAX_ENDED:
                break
        self.emit(event="call", entry=call.entry.key, test=test, ordinal=ordinal, cases=done, **isolated(call.inputs))

    def notice(self, call: Call, edits: dict[str, str], answer: dict[str, Any]) -> list[str]:
        """The mutants that change what a case shows, where that is the same from run to run."""
        seen, key, noticed = answer["seen"], call.entry.key, []
        for mutant in sorted(self.mutants.intersection(answer["hits"])):
            alike = (key, mutant, repr([answer["hits"], seen]))
            if self.tries[key, mutant] >= TRIES or self.tries[alike] >= ALIKE_TRIES:
                continue
            self.tries.update([(key, mutant), alike])
            spoiled = self.trials.run(call, edits, mutant)
            paths = differing(seen, spoiled.get("seen", seen))
            if spoiled.get("hung") or any(not path.startswith(tuple(answer["unstable"])) for path in paths):
                self.tries[key, mutant] = TRIES
                noticed.append(mutant)
        return noticed
