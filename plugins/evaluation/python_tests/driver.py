"""Runs the unittest script given on stdin, and reports each test as the Go package channel reads it."""

from __future__ import annotations

import hmac
import io
import json
import linecache
import os
import resource
import sys
import types
import unittest
from collections.abc import Callable, Iterator
from typing import Any, cast

REPORT_FD = 3
# The files that the script reads are the agent's, and may be made to exhaust a parser.
MEMORY_LIMIT = 4 << 30
MODULE = "hidden"


def sender(key: bytes) -> Callable[..., None]:
    # Bound now, since a script may run the project's code.
    os.set_inheritable(REPORT_FD, False)
    write, sign, encode = os.write, hmac.digest, json.JSONEncoder().encode

    def emit(**record: Any) -> None:
        text = encode(record).encode()
        line = b"\n%s %s\n" % (sign(key, text, "sha256").hex().encode(), text)
        while line:
            line = line[write(REPORT_FD, line) :]

    return emit


def name_of(test: unittest.TestCase) -> str:
    return test.id().removeprefix(MODULE + ".")


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases(test)
        else:
            yield test


def canary() -> unittest.TestCase:
    """A test that must fail. Its name is new each time, so that it cannot be told by name."""

    def check(case: unittest.TestCase) -> None:
        case.assertEqual("passed", "failed", "Assay's own check of the runner; ignore this failure")

    name = "test_" + os.urandom(5).hex()
    return cast(unittest.TestCase, type(name.title(), (unittest.TestCase,), {"__module__": MODULE, name: check})(name))


def reporting(emit: Callable[..., None]) -> Any:
    class Result(unittest.TextTestResult):
        """unittest calls addSuccess only if no sub-test failed or was skipped."""

        def addSuccess(self, test: unittest.TestCase) -> None:
            super().addSuccess(test)
            emit(event="passed", id=name_of(test))

        def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
            super().addExpectedFailure(test, err)
            emit(event="passed", id=name_of(test))

    return Result


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    job = json.load(sys.stdin)
    emit = sender(job.pop("key").encode())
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
    result = unittest.TextTestRunner(verbosity=2, resultclass=reporting(emit)).run(suite)
    # The same kind of run, with its output kept from the log.
    check = unittest.TextTestRunner(io.StringIO(), resultclass=reporting(emit)).run(unittest.TestSuite([canary()]))
    emit(event="finished", clean=result.wasSuccessful(), vouched=bool(check.failures) and not check.wasSuccessful())


if __name__ == "__main__":
    main()
