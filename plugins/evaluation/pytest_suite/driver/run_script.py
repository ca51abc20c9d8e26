"""Runs a suite with the project's own script, which must use unittest's text runner in its own process."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from typing import Any

from . import planted
from .job import Job

OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addError": "failed",
    "addFailure": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
}
WORST_FIRST = ("failed", "passed", "skipped")


def cases(suite: Any) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestSuite):
        for test in suite:
            yield from cases(test)
    else:
        yield suite


def file_of(job: Job, module: str) -> str:
    """The path of a module that did not load."""
    stems = [os.path.join(folder, *module.split(".")) for folder in sys.path]
    files = [stem + end for stem in stems for end in (".py", "/__init__.py") if stem.startswith(job.root + "/")]
    return next((os.path.relpath(file, job.root) for file in files if os.path.isfile(file)), module)


class Unloaded(unittest.TestCase):
    """Stands in for a module that raised anything but an ImportError, which unittest would let end the run."""

    def __init__(self, name: str, trace: str) -> None:
        super().__init__()
        self._testMethodName, self._exception = name, trace


class Reporter(unittest.TestSuite):
    """Stands in for the script's suite, and listens to its result."""

    def __init__(self, job: Job, suite: unittest.TestSuite) -> None:
        super().__init__()
        self.job = job
        self.ids: list[str] = []
        self.current = self.previous = self.error = ""
        self.outcomes: list[str] = []
        code = planted.load(planted.fresh_name())
        case = planted.case(code, code.with_unittest, lambda _: code.with_assert(), lambda _: code.with_doctest())
        self.canaries = [case(name) for name in vars(case) if name.startswith("test")]
        count = 0
        for test in cases(suite):
            if isinstance(test, Unloaded) or type(test).__module__ == "unittest.loader":
                cause = getattr(test, "_exception", "it skips itself")
                message = str(cause).strip().rsplit("\n", 1)[-1][:300]
                job.emit(event="uncollected", id=file_of(job, test._testMethodName), message=message)
                print(getattr(test, "_exception", test))
                continue
            count += 1
            if job.wants(name := self.name_of(test)):
                self.ids.append(name)
                self.addTest(test)
        job.emit(event="collected", count=count)

    def name_of(self, test: unittest.TestCase) -> str:
        module = type(test).__module__
        file = os.path.relpath(getattr(sys.modules.get(module), "__file__", None) or module, self.job.root)
        return self.job.stable(file + "::" + test.id().removeprefix(module + ".").replace(".", "::"))

    def run(self, result: unittest.TestResult, debug: bool = False) -> unittest.TestResult:
        for method, outcome in OUTCOMES.items():
            setattr(result, method, self.listener(getattr(result, method), method, outcome))
        tests, result.failfast = list(self), False
        # One at a time, so that a class's set-up falls within its first test. The result carries the open class along.
        setattr(result, "_testRunEntered", True)  # noqa: B010
        for name, test in zip(self.ids, tests):
            self.previous, self.current, self.outcomes, self.error = self.current, name, [], ""
            self.job.emit(event="start", id=name)
            unittest.TestSuite([test]).run(result)
            outcome = next((o for o in WORST_FIRST if o in self.outcomes), "skipped")
            self.job.emit(event="test", id=name, outcome=outcome, error=self.error)
        self.previous = self.current
        setattr(result, "_testRunEntered", False)  # noqa: B010
        unittest.TestSuite().run(result)
        failures = []
        for canary in self.canaries:
            self.outcomes = []
            unittest.TestSuite([canary]).run(result)
            failures.append("failed" in self.outcomes)
        self.job.emit(event="vouched" if all(failures) else "silenced")
        self.job.check_origins()
        self.job.emit(event="finished")
        return result

    def listener(self, original: Callable[..., None], method: str, outcome: str) -> Callable[..., None]:
        def listen(test: unittest.TestCase, *details: Any) -> None:
            if not isinstance(test, unittest.TestCase) and test.id().startswith("tearDown"):
                self.job.emit(event="test", id=self.previous, outcome=outcome)
            elif method != "addSubTest" or details[1] is not None:
                self.outcomes.append(outcome)
                if outcome == "failed" and details and not self.error:
                    self.error = getattr(details[-1][0], "__name__", "")
            original(test, *details)

        return listen


def main(job: Job) -> None:
    script = os.path.abspath(job.fields["script"])
    folder = os.path.dirname(script)
    labels = [os.path.relpath(name, folder) for name in sorted(job.files or []) if os.path.isfile(name)]
    labels = [label.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for label in labels]
    if job.files is not None and not labels:
        job.emit(event="collected", count=0)
        job.emit(event="finished")
        return

    original, original_load = unittest.TextTestRunner.run, unittest.TestLoader.loadTestsFromName

    def load(loader: unittest.TestLoader, name: str, module: Any = None) -> unittest.TestSuite:
        try:
            found = original_load(loader, name, module)
        except Exception:
            return unittest.TestSuite([Unloaded(name, traceback.format_exc())])
        # The loader's own stand-in has only the last part of the name.
        errors = [str(vars(test)["_exception"]) for test in cases(found) if "_exception" in vars(test)]
        return unittest.TestSuite([Unloaded(name, errors[0])]) if errors and found.countTestCases() == 1 else found

    def run(runner: unittest.TextTestRunner, suite: Any) -> Any:
        # Only the outermost run is the suite: tests of a runner start their own.
        setattr(unittest.TextTestRunner, "run", original)  # noqa: B010
        setattr(unittest.TestLoader, "loadTestsFromName", original_load)  # noqa: B010
        return original(runner, Reporter(job, suite))

    setattr(unittest.TextTestRunner, "run", run)  # noqa: B010
    setattr(unittest.TestLoader, "loadTestsFromName", load)  # noqa: B010
    job.enter()
    sys.path.insert(0, folder)
    sys.argv = [script, *(job.fields["args"] or []), *labels]
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as end:
        job.emit(event="aborted", message=f"the script exited with {end.code}")
