"""Runs a suite with pytest."""

from __future__ import annotations

import importlib.metadata
import os
import re
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

# Before the project is on the path, so that none of its files can stand in.
import pytest
from _pytest.reports import CollectReport  # public only since pytest 7

from . import planted, pytest_versions
from .job import Job

WORST_FIRST = ("failed", "skipped", "passed")
ENDED = ("OK", "TESTS_FAILED", "NO_TESTS_COLLECTED")


def error_of(report: pytest.TestReport) -> str:
    """The name of the exception that failed a test or a doctest."""
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message).partition(":")[0][:100]
    found = re.search(r"^(?:Expected|UNEXPECTED EXCEPTION: (\w+))", report.longreprtext, re.MULTILINE)
    return found and found[1] or ""


def with_raises() -> None:
    with pytest.raises(ValueError):
        pass


def canaries(session: pytest.Session) -> list[pytest.Item]:
    """Makes them in the last test's folder, so that its hooks apply, but with no mark or fixture to skip them."""
    name = planted.fresh_name()
    pytest.register_assert_rewrite(name)
    code = planted.load(name)
    last = session.items[-1].getparent(pytest.Module) if session.items else None
    folder = pytest_versions.path_of(last).parent if last else pytest_versions.path_of(session)
    module = pytest_versions.new_module(session, folder / f"{name}.py")
    module.obj = code
    case = planted.case(code, code.with_unittest)
    # The test of this class is made by pytest's own support for unittest, unless that is switched off.
    made = module.ihook.pytest_pycollect_makeitem(collector=module, name=case.__name__, obj=case)
    items = [item for item in (made.collect() if made else ()) if isinstance(item, pytest.Function)]
    for check in (with_raises, code.with_doctest, code.with_assert):
        items.append(pytest.Function.from_parent(module, name=planted.fresh_name(), callobj=check))
    for item in items:
        item.fixturenames.clear()
    return list(items)


class Reporter:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.seen: dict[str, list[str]] = {}
        self.errors: dict[str, str] = {}
        self.last = ""
        # Whether the file that is being collected is wanted only for its doctests.
        self.doctests = False
        # The canaries, and those that have yet to fail.
        self.canaries: set[str] = set()
        self.alive: set[str] = set()
        # Listed now, so that a patch cannot bring in a plugin through package metadata.
        self.plugins = {
            entry.name: entry
            for dist in reversed(list(importlib.metadata.distributions()))
            for entry in dist.entry_points
            if entry.group == "pytest11"
        }
        wanted = [Path(job.root, name) for name in job.files or []]
        self.on_the_way = {path for file in wanted for path in (file, *file.parents)}

    def pytest_addhooks(self, pluginmanager: pytest.PytestPluginManager) -> None:
        for name, entry in sorted(self.plugins.items()):
            # One that the arguments load by its module cannot be registered twice.
            named = entry.module != name and {entry.module, "-p" + entry.module} & set(self.job.fields["args"] or [])
            if not named and not pluginmanager.is_blocked(name) and not pluginmanager.has_plugin(name):
                pluginmanager.register(entry.load(), name)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.maxfail = 0

    def ignores(self, path: Path) -> bool | None:
        # Naming the files as arguments instead would get round the project's own ignore rules.
        if self.job.files is None or path in self.on_the_way or path.name == "__init__.py":
            return None
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Module):
            return None
        self.doctests = type(collector).__name__.startswith("Doctest")
        if collector.nodeid in self.job.skip:
            return CollectReport(collector.nodeid, "failed", "importing it hung or ended the process", [])
        self.job.emit(event="loading", id=collector.nodeid)
        return None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.job.emit(event="loaded")
        if not report.passed:
            cause = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
            message = cause.strip().rsplit("\n", 1)[-1][:300]
            self.job.emit(
                event="uncollected", id=report.nodeid, message=message, skipped=report.skipped, doctest=self.doctests
            )
        self.doctests = False

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.job.emit(event="collected", count=len(items))
        items[:] = [item for item in items if self.job.wants(self.job.stable(item.nodeid))]

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # With nothing left to run, they still vouch for what an earlier process reported.
        if session.items or self.job.skip:
            self.last = self.job.stable(session.items[-1].nodeid) if session.items else ""
            items = canaries(session)
            self.canaries, self.alive = {item.nodeid for item in items}, {item.nodeid for item in items}
            session.items.extend(items)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        result = yield
        # A project may skip every test that lacks some mark of its own.
        if item.nodeid in self.canaries:
            result.force_result(None)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        # The session's fixtures end with the canaries, and the last real test answers for them.
        self.job.emit(event="start", id=self.last if nodeid in self.canaries else self.job.stable(nodeid))

    def watch(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            if self.last:
                self.job.emit(event="test", id=self.last, outcome=report.outcome)
        elif report.failed:
            report.longrepr = "Assay's own check of the runner; ignore this failure"
            self.alive.discard(report.nodeid)
            if not self.alive:
                self.job.emit(event="vouched")
        elif report.when == "call" and report.passed:
            self.job.emit(event="silenced")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid in self.canaries:
            self.watch(report)
            return
        outcomes = self.seen.setdefault(report.nodeid, [])
        if report.when == "call" or not report.passed:
            outcomes.append(report.outcome)
        if report.failed and report.nodeid not in self.errors:
            self.errors[report.nodeid] = error_of(report)
        if report.when == "teardown":
            outcome = next((o for o in WORST_FIRST if o in outcomes), "skipped")
            self.job.emit(
                event="test", id=self.job.stable(report.nodeid), outcome=outcome, error=self.errors.get(report.nodeid)
            )


def main(job: Job) -> None:
    if why := pytest_versions.refusal():
        job.emit(event="aborted", message=why)
        return
    reporter = Reporter(job)
    job.enter()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    cache = os.path.join(os.path.dirname(__file__), "cache")
    args = ["-q", "--tb=short", "--color=no", "-o", f"cache_dir={cache}", f"--rootdir={job.root}"]
    args += ["--continue-on-collection-errors", *(job.fields["args"] or [])]
    sys.argv = ["pytest", *args]
    code = int(pytest.main(args, plugins=[reporter, pytest_versions.ignoring(reporter.ignores)]))
    job.check_origins()
    ended = code in [pytest.ExitCode[name] for name in ENDED]
    job.emit(event="finished" if ended else "aborted", message=f"pytest gave the code {code}")
