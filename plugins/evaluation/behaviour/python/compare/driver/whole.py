"""Treats a whole test as a call. It can run a closure that no call of its maker does, and see into a database."""

from __future__ import annotations

import sys
import unittest
from collections.abc import Callable
from typing import Any

from .effects import Effects

ENTRY = "the test"
PASSED = {"outcome": "returns"}


def watch_tests(listener: Callable[[Callable[[], None]], None]) -> None:
    """Gives the listener each test's body, after its set-up and before it runs."""

    def wrap(kind: Any, name: str) -> None:
        original = getattr(kind, name)

        def run(*args: Any) -> None:
            listener(lambda: original(*args))
            original(*args)

        setattr(kind, name, run)

    wrap(unittest.TestCase, "_callTestMethod")
    if "pytest" in sys.modules:
        wrap(sys.modules["pytest"].Function, "runtest")


def observe_test(body: Callable[[], None], begin: Callable[[], None]) -> dict[str, Any]:
    """Only for use in a fork."""
    Effects().guard()
    begin()
    try:
        body()
    except BaseException:
        return {"seen": {"outcome": "fails"}}
    return {"seen": PASSED}
