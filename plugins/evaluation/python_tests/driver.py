"""Runs the unittest script given on stdin, and reports each test as a line of JSON."""

from __future__ import annotations

import json
import linecache
import os
import resource
import sys
import types
import unittest
from collections.abc import Iterator
from typing import Any, cast

REPORT_FD = 3
# The files that the script reads are the agent's, and may be made to exhaust a parser.
MEMORY_LIMIT = 4 << 30
MODULE = "hidden"


def emit(**record: Any) -> None:
    os.write(REPORT_FD, json.dumps(record).encode() + b"\n")


def name_of(test: unittest.TestCase) -> str:
    return test.id().removeprefix(MODULE + ".")


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases(test)
        else:
            yield test


class Result(unittest.TextTestResult):
    """unittest calls addSuccess only if no sub-test failed or was skipped."""

    def addSuccess(self, test: unittest.TestCase) -> None:
        super().addSuccess(test)
        emit(event="passed", id=name_of(test))

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        super().addExpectedFailure(test, err)
        emit(event="passed", id=name_of(test))


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    job = json.load(sys.stdin)
    name, source = job["name"], job["source"]
    try:
        code = compile(source, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        emit(event="invalid", message=str(error))
        return
    emit(event="started")
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = os.path.abspath(name)
    sys.argv = [name]
    exec(code, module.__dict__)

    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    emit(event="collected", ids=[name_of(test) for test in cases(suite)])
    runner = unittest.TextTestRunner(verbosity=2, resultclass=cast(Any, Result))
    result = runner.run(suite)
    emit(event="finished", clean=result.wasSuccessful())


if __name__ == "__main__":
    main()
