"""Runs a case in a fork, and says what it reached."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .hook import Hook
from .isolate import isolated
from .observe import Call, observe
from .probes import Probes
from .shapes import MARK
from .whole import observe_test


class Trials:
    def __init__(self, hook: Hook) -> None:
        self.hook, self.probes = hook, Probes()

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

        def begin() -> None:
            self.probes.hits, self.probes.mutant, self.probes.grossly = set(), mutant, grossly
            self.probes.turns, self.probes.steered = set(), steered
            self.hook.entered = {call.entry.key} if isinstance(call, Call) and call.entry.fields["variable"] else set()
            sys.settrace(tracer if trace else None)

        def work() -> dict[str, Any]:
            answer = observe(call, edits, begin) if isinstance(call, Call) else observe_test(call, begin)
            reached: dict[str, Any] = {"hits": sorted(self.probes.hits), "entered": sorted(self.hook.entered)}
            if trace:
                reached.update(steps=list(steps), turns=sorted(self.probes.turns))
            return {**answer, **reached} if "seen" in answer else answer

        return isolated(work)
