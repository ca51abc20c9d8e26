"""Runs the cases that were found, and tries the mutants on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from os import times
from typing import Any

from . import whole
from .explore import REFUSALS
from .fields import is_within
from .hook import Entry
from .isolate import isolated
from .observe import Call
from .plan import Plan
from .trial import Trials
from .vary import CONTRIVED, shrunk

# Runs of a mutant: through one entry, and on cases that look alike.
TRIES, ALIKE_TRIES = 40, 2
# A mutant is noticed in so many calls, since one may turn out not to count.
NOTICES = 2
# The CPU time of all mutants.
MUTANT_SECONDS = 20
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
        # By mutant, the public calls that noticed it.
        self.notices: Counter[str] = Counter()
        self.noticed_in_call: set[str] = set()
        self.mutant_seconds = 0.0
        whole.watch_tests(self.test)

    def is_done(self) -> bool:
        return not any(test for _, test, _ in self.calls)

    def recorded(self, entry: Entry, ordinal: int, function: Any, variables: dict[str, Any]) -> None:
        if (entry.key, self.plan.hook.test, ordinal) in self.calls:
            self.replay(Call(entry, function, variables), entry.key, self.plan.hook.test, ordinal)

    def test(self, body: Callable[[], None]) -> None:
        if (whole.ENTRY, self.plan.hook.test, 0) in self.calls:
            self.replay(body, whole.ENTRY, self.plan.hook.test, 0)

    def generated(self, call: Call) -> None:
        self.replay(call, call.entry.key, "", 0)

    def replay(self, call: Call | Callable[[], None], key: str, test: str, ordinal: int) -> None:
        cases, ended = self.calls.pop((key, test, ordinal))["cases"], 0
        if self.shrink:
            cases = [{"edits": edits} for edits in shrunk(cases[0]["edits"], SHRUNK_CASES)]
        done, self.noticed_in_call = [], set()
        for case in cases:
            answer = self.trials.run(call, case["edits"])
            if "seen" in answer:
                earlier = case.get("seen") or answer["seen"]
                answer["unstable"] = case.get("unstable") or unstable(earlier, answer["seen"])
            if case["edits"] and answer.get("accident") in REFUSALS:
                # A call that fails halfway says little about the lines that it ran.
                answer["refused"] = True
            elif "seen" in answer and "outcome" not in answer["unstable"]:
                self.notice(call, key, case, answer)
            done.append({"edits": case["edits"], "answer": answer})
            ended += not answer.get("ended", "could not").startswith("could not")
            if ended == MAX_ENDED:
                break
        inputs = isolated(call.inputs) if isinstance(call, Call) else {}
        self.emit(event="call", entry=key, test=test, ordinal=ordinal, cases=done, **inputs)

    def notice(self, call: Call | Callable[[], None], key: str, case: dict[str, Any], answer: dict[str, Any]) -> None:
        """Adds the mutants that change what a case shows, where that is the same from run to run.

        One that shows only in the targets' own fields is "faint".
        """
        seen, is_contrived = answer["seen"], case.get("doubt") == CONTRIVED
        for mutant in sorted(self.mutants.intersection(answer["hits"]) - self.noticed_in_call):
            through, alike = (key, mutant, is_contrived), (key, mutant, repr([answer["hits"], seen]))
            if (
                self.tries[through] >= TRIES
                or self.notices[mutant] >= NOTICES
                or self.tries[alike] >= ALIKE_TRIES
                or self.mutant_seconds > MUTANT_SECONDS
            ):
                continue
            self.tries.update([through, alike])
            start = sum(times()[:4])
            spoiled = self.trials.run(call, case["edits"], mutant, grossly=self.tries[through] % 3 == 2)
            self.mutant_seconds += sum(times()[:4]) - start
            changed = differing(seen, spoiled.get("seen", seen))
            paths = [path for path in changed if not path.startswith(tuple(answer["unstable"]))]
            if paths and all(is_within(path, self.plan.fields) for path in paths):
                answer.setdefault("faint", []).append(mutant)
                self.tries[through] += TRIES // 8
            elif paths or spoiled.get("hung"):
                self.tries[through] += TRIES // NOTICES
                self.noticed_in_call.add(mutant)
                answer.setdefault("noticed", []).append(mutant)
                # The cases of a private function, and contrived ones, may turn out not to count.
                counts = not isinstance(call, Call) or call.entry.fields["public"] and not answer["doubtful"]
                self.notices[mutant] += counts and not is_contrived
