"""Runs a case in a fork, and says what it reached."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .hook import Hook
from .isolate import isolated
from .later import handed_out, sequel, within
from .observe import Call, observe
from .probes import Probes
from .shapes import MARK
from .whole import observe_test


class Trials:
    def __init__(self, hook: Hook, has_own_fields: bool) -> None:
        self.hook, self.probes, self.has_own_fields = hook, Probes(), has_own_fields

    def run(
        self,
        call: Call | Callable[[], None],
        edits: dict[str, str],
        mutant: str = "",
        grossly: bool = False,
        trace: bool = False,
    ) -> dict[str, Any]:
        """Runs a call or a test. With trace, "steps" has each move between lines of the files that the hook read."""
        steps: set[tuple[str, int, int]] = set()
        steered = {path: source for path, source in edits.items() if path.startswith(MARK)}
        edits = {path: source for path, source in edits.items() if path not in steered}

        def tracer(frame: FrameType, *_: Any) -> Any:
            last = 0

            def step(frame: FrameType, event: str, _: Any) -> Any:
                nonlocal last
                steps.add((frame.f_code.co_name + event, last, frame.f_lineno))
                last = frame.f_lineno
                return step

            return step if frame.f_code.co_filename in self.hook.trees else None

        given: dict[int, Any] = {}

        def begin() -> None:
            given.update(within(list(call.arguments.values())) if isinstance(call, Call) else {})
            self.probes.hits, self.probes.mutant, self.probes.grossly = set(), mutant, grossly
            self.probes.turns, self.probes.steered, self.probes.operands = set(), steered, {}
            self.hook.entered = {call.entry.key} if isinstance(call, Call) and call.entry.fields["variable"] else set()
            sys.settrace(tracer if trace else None)

        def work() -> dict[str, Any]:
            answer = observe(call, edits, begin) if isinstance(call, Call) else observe_test(call, begin)
            reached: dict[str, Any] = {"hits": sorted(self.probes.hits), "entered": sorted(self.hook.entered)}
            if trace:
                reached.update(steps=list(steps), turns=sorted(self.probes.turns))
            if "seen" not in answer:
                return answer
            if isinstance(call, Call):
                answer["seen"].update({**self.probes.operands, **handed_out(call, given)})
                if self.has_own_fields and "self" in call.arguments and not answer["doubtful"]:
                    answer["seen"].update(sequel(call, self.hook.entries))
            return {**answer, **reached}

        return isolated(work)
