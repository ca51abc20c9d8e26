"""Runs pytest and reports each test as a line of JSON.

The console's text is never parsed: any test can print a summary.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any

# Before the project is on the path, so that none of its files can stand in.
import pytest

WORST_FIRST = ("failed", "skipped", "passed")


class Reporter:
    def __init__(self, path: str, only: list[str] | None) -> None:
        self.fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.pid = os.getpid()
        self.only = None if only is None else set(only)
        self.seen: dict[str, list[str]] = {}

    def emit(self, **record: Any) -> None:
        # A test that forks must not report the rest of the suite twice.
        if os.getpid() == self.pid:
            os.write(self.fd, json.dumps(record).encode() + b"\n")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.emit(event="uncollected", id=report.nodeid, message=last_line(report.longreprtext))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.emit(event="collected", count=len(items))
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid in self.only]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcomes = self.seen.setdefault(report.nodeid, [])
        if report.when == "call" or not report.passed:
            outcomes.append(report.outcome)
        if report.when == "teardown":
            outcome = next((o for o in WORST_FIRST if o in outcomes), "skipped")
            self.emit(event="test", id=report.nodeid, outcome=outcome)


def last_line(text: str) -> str:
    return text.strip().rsplit("\n", 1)[-1][:300]


def syntax_error(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
    except OSError:
        return None
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"{path}: {type(error).__name__}: {error}"
    return None


def main() -> int:
    with open(sys.argv[1], encoding="utf-8") as file:
        job = json.load(file)
    reporter = Reporter(job["report"], job["only"])

    # No test may import a changed file, and it must still compile.
    for path in job["compile"] or []:
        error = syntax_error(path)
        if error and not syntax_error(os.path.join(job["baseline"], path)):
            print(error)
            reporter.emit(event="uncompiled", message=error)
            return 1

    paths = [os.path.abspath(path) for path in job["pythonPath"]]
    sys.path[0:1] = paths
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)
    sys.argv = ["pytest", *job["args"]]
    code = int(pytest.main(job["args"], plugins=[reporter]))
    reporter.emit(event="finished", code=code)
    return code


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # a thread that a test left running must not hold the run open
