"""Finds calls and edits that reach the changed lines, on the older tree."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from os import times
from typing import Any

from . import whole
from .contrive import Contriver, negations
from .describe import brief
from .hook import Entry
from .isolate import isolated
from .observe import Call
from .plan import Plan
from .trial import Trials
from .vary import PLAUSIBLE, RECORDED, Edits, Variations, survey

# Cases to try: in all, and the least and most for one call.
CASES, FEWEST_CASES, MOST_CASES = 600, 20, 90
# For one entry: the calls to look at, those to keep though they reach nothing new, and those to vary likewise.
LOOKS, KEPT, VARIED = 60, 4, 2
LOOKS_IN_TEST, ALIKE_IN_TEST = 6, 1
# Tests to keep whole though they reach nothing new.
TESTS = 6
# The search ends after so many tests without a find, once every goal was reached, and else at its CPU time:
# that of the tests, or that with the cases' too.
IDLE_TESTS, TEST_SECONDS, SEARCH_SECONDS = 40, 10, 30
# Contrived cases may go on for this much longer.
CONTRIVED_SECONDS = 5
# A case that takes longer is too slow to run many times. After a few, a call's other cases are given up.
SLOW_SECONDS, MAX_SLOW = 0.25, 3
# Once every goal was reached, mixing edits ends after so many cases without a new step.
IDLE_CASES = 10
# With these, Python refuses a value of the right kind. A few such cases are kept, to see that it is still refused.
REFUSALS, MAX_REFUSED = ("KeyError", "IndexError", "ValueError", "ZeroDivisionError"), 4


class Explorer:
    """Only some calls get a look. One of the others that reaches a goal is a lead, for a second run to look at."""

    def __init__(self, task: dict[str, Any], plan: Plan, trials: Trials, emit: Callable[..., None]) -> None:
        self.plan, self.trials, self.emit = plan, trials, emit
        self.wanted = {goal["id"] for goal in plan.goals} - {"decorators", "order", *(task["reached"] or ())}
        self.leads = {(lead["entry"], lead["test"], lead["ordinal"]) for lead in task["leads"] or ()}
        # The goals that leads reach, those that this test has reached, and those that the tests kept whole do.
        self.led, self.in_test, self.in_tests = set[str](), set[str](), set[str]()
        # By entry, the last call in this test if it got no look.
        self.missed: dict[str, dict[str, Any]] = {}
        self.targets = {entry.key for entry in plan.hook.entries if entry.fields["target"] >= 0}
        self.unentered = set(self.targets)
        self.steps: set[Any] = set()
        self.counts: Counter[Any] = Counter()
        self.idle, self.contriver = 0, Contriver(plan.points)
        self.cases = max(FEWEST_CASES, min(MOST_CASES, CASES // (VARIED * len(plan.hook.entries) or 1)))

    def is_spent(self) -> bool:
        return sum(times()[:4]) > SEARCH_SECONDS

    def is_done(self) -> bool:
        """Is asked after each test."""
        self.note_leads()
        self.note_test()
        self.idle, self.missed = self.idle + 1, {}
        found = self.wanted <= self.led and not self.unentered
        return self.is_spent() or sum(times()[:2]) > TEST_SECONDS or self.idle > IDLE_TESTS and found

    def note_leads(self) -> None:
        if self.missed and (reached := self.trials.probes.hits & self.wanted - self.led):
            self.led |= reached
            for site in self.missed.values():
                self.emit(event="lead", hits=sorted(reached), **site)
        self.in_test |= self.trials.probes.hits
        self.trials.probes.hits.clear()

    def note_test(self) -> None:
        hits, self.in_test = self.in_test, set()
        if hits and not self.leads and (hits - self.in_tests or self.within(1, *sorted(hits)) and self.within(TESTS)):
            self.in_tests |= hits
            case = {"edits": {}, "answer": {"seen": whole.PASSED}}
            self.emit(event="call", entry=whole.ENTRY, test=self.plan.hook.test, cases=[case])

    def deserves_look(self, key: str, test: str, ordinal: int, variables: dict[str, Any]) -> bool:
        if self.leads:
            return (key, test, ordinal) in self.leads
        if self.counts[key, test] >= LOOKS_IN_TEST or self.counts[(key,)] >= LOOKS or ordinal > 10 * LOOKS_IN_TEST:
            return False
        return self.within(ALIKE_IN_TEST, key, test, *map(brief, variables.values())) and not self.is_spent()

    def within(self, most: int, *key: Any) -> bool:
        self.counts[key] += 1
        return self.counts[key] <= most

    def learn(self, entry: Entry, answer: dict[str, Any]) -> tuple[bool, bool]:
        """Whether an answer reached a new goal, and whether a new step."""
        steps = {(entry.key, step) for step in [*answer.pop("steps"), *answer["hits"]]}
        news = bool(self.wanted & set(answer["hits"])), not steps <= self.steps
        self.steps |= steps
        self.wanted -= set(answer["hits"])
        self.unentered -= set(answer["entered"])
        return news

    def recorded(self, entry: Entry, ordinal: int, function: Any, variables: dict[str, Any]) -> None:
        test = self.plan.hook.test
        self.note_leads()
        if not self.deserves_look(entry.key, test, ordinal, variables):
            self.missed[entry.key] = {"entry": entry.key, "test": test, "ordinal": ordinal}
            return
        self.missed.pop(entry.key, None)
        self.counts.update([(entry.key, test), (entry.key,)])
        call = Call(entry, function, variables)
        answer = self.trials.run(call, {}, trace=True)
        if "seen" not in answer:
            self.emit(event="limit", entry=entry.key, message=answer["ended"])
            self.counts[(entry.key,)] += LOOKS // MAX_SLOW
            return
        goal, step = self.learn(entry, answer)
        relevant = bool(self.targets & set(answer["entered"]) or answer["hits"])
        if goal or self.leads or self.within(3 * KEPT if step else KEPT * relevant, entry.key, step, "kept"):
            self.idle = 0
            cases = [{"edits": {}, "doubt": RECORDED, "answer": answer}] * relevant
            # A caller that misses the changed lines is worth varying only while some were never reached.
            useful = step and (answer["hits"] or self.wanted or entry.key in self.targets)
            if goal or useful and self.within(VARIED, entry.key, bool(answer["hits"]), "varied"):
                # An entry's later calls get few cases, unless they lead somewhere new.
                ample = self.within(1, entry.key, "amply varied") or goal
                cases += self.vary(call, self.cases if ample else FEWEST_CASES, live=True)
            self.report(call, test, ordinal, cases)

    def generated(self, call: Call) -> None:
        if call.entry.fields["variable"]:
            answer = self.trials.run(call, {})
            cases = [{"edits": {}, "doubt": RECORDED, "answer": answer}] * ("seen" in answer)
        else:
            cases = list(self.vary(call, 3 * self.cases, live=False))
        self.report(call, "", 0, cases)

    def report(self, call: Call, test: str, ordinal: int, cases: list[dict[str, Any]]) -> None:
        if cases and not call.entry.fields["variable"]:
            self.contriver.wanted = {goal.get("point", "") for goal in self.plan.goals if goal["id"] in self.wanted}
            negated = negations(call.arguments, cases[0]["edits"]) if self.wanted or self.plan.rounds else []
            cases = cases + list(self.contriver.cases(cases, negated, lambda edits: self.contrived(call, edits)))
        for case in cases:
            case["answer"] = {**case["answer"], "steps": [], "turns": []}
        if cases:
            inputs = isolated(call.inputs)
            self.emit(event="call", entry=call.entry.key, test=test, ordinal=ordinal, cases=cases, **inputs)

    def contrived(self, call: Call, edits: dict[str, str]) -> dict[str, Any] | None:
        """What it reaches stays wanted, since a likely input would say more."""
        if self.counts["slow", call.entry.key] >= MAX_SLOW or sum(times()[:4]) > SEARCH_SECONDS + CONTRIVED_SECONDS:
            return None
        answer = self.trials.run(call, edits, trace=True)
        is_slow = answer.get("seconds", SLOW_SECONDS) >= SLOW_SECONDS
        self.counts["slow", call.entry.key] += is_slow
        is_relevant = answer.get("hits") or self.targets.intersection(answer.get("entered", ()))
        return answer if is_relevant and not is_slow and not answer["accident"] else None

    def vary(self, call: Call, budget: int, live: bool) -> Iterator[dict[str, Any]]:
        entry = call.entry
        variations = Variations(call, isolated(lambda: survey(call, self.plan.code[entry.key], live)), live)
        variations.good += [{}] * live

        def candidates() -> Iterator[Edits]:
            yield from () if live else variations.starts()
            yield from itertools.islice(variations.singles(), budget * 2 // 3)
            mixing = len(tried)
            for edits in itertools.islice(variations.mixed(), 5 * budget):
                if not self.wanted and len(tried) > max(mixing, last_step) + IDLE_CASES:
                    return
                yield edits

        tried, slow, last_step = {"[]"} if live else set(), 0, 0
        for edits in candidates():
            sources = {path: source for path, (source, _) in edits.items()}
            if len(tried) >= budget or slow == MAX_SLOW or self.is_spent():
                return
            if repr(sorted(sources.items())) in tried:
                continue
            tried.add(repr(sorted(sources.items())))
            answer = self.trials.run(call, sources, trace=True)
            doubt, accident = max([PLAUSIBLE, *(doubt for _, doubt in edits.values())]), answer.get("accident")
            if accident in REFUSALS and doubt == PLAUSIBLE and self.within(MAX_REFUSED, entry.key, accident):
                yield {"edits": sources, "doubt": doubt, "answer": {**answer, "hits": [], "steps": []}}
            if answer.get("ended", "").startswith("could not") or accident not in (None, "", "Stopped"):
                continue
            if answer.get("seconds", SLOW_SECONDS) >= SLOW_SECONDS:
                self.emit(event="limit", entry=entry.key, message=answer.get("ended", "was too slow to repeat"))
                slow += 1
                continue
            goal, step = self.learn(entry, answer)
            last_step = len(tried) if step else last_step
            budget += self.cases // 6 * goal
            variations.good += [edits] * (3 * goal + step)
            if self.targets & set(answer["entered"]) or answer["hits"]:
                yield {"edits": sources, "doubt": doubt, "answer": answer}
