"""Makes the call of a counterexample, in whichever tree is the working folder."""

from __future__ import annotations

import importlib
import os
import runpy
import sys
import unittest
from typing import Any

from .hook import Entry, Hook
from .isolate import isolated
from .observe import Call, imported, observe


def show(case: dict[str, Any]) -> None:
    """Exits with 0 if the call does what is expected, with 1 if not, and with 2 if it was not made."""
    settings, hook, output = case["settings"], Hook(), os.dup(1)
    sys.path[:1] = map(os.path.abspath, settings["roots"])
    os.environ.update({name: os.path.expandvars(value) for name, value in settings.get("env", {}).items()})
    hook.entries = [Entry(case["entry"], hook)]
    hook.install()

    def finish(call: Call) -> None:
        answer = isolated(lambda: observe(call, case["edits"]))
        got = answer.get("seen", {}).get(case["path"], "") if "seen" in answer else answer["ended"]
        os.write(output, f"\ngot {case['path']}: {got or 'no'}\n".encode(errors="replace"))
        os._exit(int(got not in case["expected"]))

    def listen(entry: Entry, ordinal: int, function: Any, variables: dict[str, Any]) -> None:
        if ordinal == case["ordinal"]:
            finish(Call(entry, function, variables))

    hook.listener = listen
    try:
        if case["test"]:
            run_test(case["test"], settings, hook)
        else:
            exec(settings.get("importSetup", ""), {})
            finish(imported(hook.entries[0], []))
    finally:
        os.write(output, b"\nThe call was not made.\n")
        os._exit(2)


def run_test(test: str, settings: dict[str, Any], hook: Hook) -> None:
    file, *names = test.split("::")
    if "script" not in settings:

        class Plugin:
            def pytest_collection_modifyitems(self, items: list[Any]) -> None:
                items[:] = [item for item in items if item.nodeid == test]

            def pytest_runtest_logstart(self) -> None:
                hook.start_test(test)

        args = settings.get("args", [])
        # The arguments' own paths would load every test.
        options = [a for n, a in enumerate(args) if not os.path.exists(a) or n and args[n - 1] in ("-c", "--ignore")]
        importlib.import_module("pytest").main(["-q", "--rootdir=.", *options, file], plugins=[Plugin()])
        return
    original, folder = unittest.TextTestRunner.run, os.path.dirname(os.path.abspath(settings["script"]))

    def run(runner: unittest.TextTestRunner, suite: Any) -> Any:
        if not hook.test:
            hook.start_test(test)
        return original(runner, suite)

    setattr(unittest.TextTestRunner, "run", run)  # noqa: B010
    module = os.path.relpath(file, folder).removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    sys.path.insert(0, folder)
    sys.argv = [settings["script"], *settings.get("args", []), ".".join([module, *names])]
    runpy.run_path(os.path.abspath(settings["script"]), run_name="__main__")
