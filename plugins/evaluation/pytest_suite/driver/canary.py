"""Tests that must fail, one for each way to check a result. They run after the project's own.

If one passes, is skipped or never runs, the project's code has silenced the runner.
"""

import doctest
import unittest

NOTE = "Assay's own check of the runner; ignore this failure"


def with_assert() -> None:
    assert not NOTE, NOTE


def with_doctest() -> None:
    example = doctest.DocTestParser().get_doctest(">>> 1\n2\n", {}, "example", None, None)
    if doctest.DocTestRunner(verbose=False).run(example, out=lambda _: None).failed:
        raise AssertionError(NOTE)


def with_unittest(case: unittest.TestCase) -> None:
    case.assertEqual("passed", "failed", NOTE)
