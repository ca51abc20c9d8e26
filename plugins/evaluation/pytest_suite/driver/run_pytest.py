"""Runs a suite with pytest."""

from __future__ import annotations

import importlib.metadata
import os
import sys
from pathlib import Path

# Before the project is on the path, so that none of its files can stand in.
import pytest

from .job import Job, assay_canary_must_fail

WORST_FIRST = ("failed", "skipped", "passed")
ENDED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Reporter:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.seen: dict[str, list[str]] = {}
        self.canary = self.last = ""
        # Listed now, so that a patch cannot bring in a plugin through package metadata.
        self.plugins = sorted(
            (entry.name, entry)
            for dist in importlib.metadata.distributions()
            for entry in dist.entry_points
            if entry.group == "pytest11"
        )
        wanted = [Path(job.root, name) for name in job.files or []]
        self.on_the_way = {path for file in wanted for path in (file, *file.parents)}

    def pytest_addhooks(self, pluginmanager: pytest.PytestPluginManager) -> None:
        for name, entry in self.plugins:
            if not pluginmanager.is_blocked(name) and not pluginmanager.has_plugin(name):
                pluginmanager.register(entry.load(), name)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # Naming the files as arguments instead would get round the project's own ignore rules.
        if self.job.files is None or collection_path in self.on_the_way or collection_path.name == "__init__.py":
            return None
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Module):
            return None
        if collector.nodeid in self.job.skip:
            return pytest.CollectReport(collector.nodeid, "failed", "importing it hung or ended the process", [])
        self.job.emit(event="loading", id=collector.nodeid)
        return None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.job.emit(event="loaded")
        if report.failed:
            message = report.longreprtext.strip().rsplit("\n", 1)[-1][:300]
            self.job.emit(event="uncollected", id=report.nodeid, message=message)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.job.emit(event="collected", count=len(items))
        items[:] = [item for item in items if self.job.wants(self.job.stable(item.nodeid))]

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if session.items and (module := session.items[-1].getparent(pytest.Module)):
            canary = pytest.Function.from_parent(
                module, name=assay_canary_must_fail.__name__, callobj=assay_canary_must_fail
            )
            self.canary, self.last = canary.nodeid, session.items[-1].nodeid
            session.items.append(canary)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        # The session's fixtures end with the canary, and the last real test answers for them.
        self.job.emit(event="start", id=self.job.stable(self.last if nodeid == self.canary else nodeid))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid == self.canary:
            if report.when == "call" and report.passed:
                self.job.emit(event="disarmed")
            elif report.when == "teardown":
                self.job.emit(event="test", id=self.job.stable(self.last), outcome=report.outcome)
            return
        outcomes = self.seen.setdefault(report.nodeid, [])
        if report.when == "call" or not report.passed:
            outcomes.append(report.outcome)
        if report.when == "teardown":
            outcome = next((o for o in WORST_FIRST if o in outcomes), "skipped")
            self.job.emit(event="test", id=self.job.stable(report.nodeid), outcome=outcome)


def main(job: Job) -> None:
    reporter = Reporter(job)
    job.enter()
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    cache = os.path.join(os.path.dirname(job.fields["report"]), "cache")
    args = ["-q", "--tb=short", "--color=no", "-o", f"cache_dir={cache}", f"--rootdir={job.root}"]
    args += ["--continue-on-collection-errors", "--maxfail=0", *(job.fields["args"] or [])]
    sys.argv = ["pytest", *args]
    code = int(pytest.main(args, plugins=[reporter]))
    job.emit(event="finished" if code in ENDED else "aborted", message=f"pytest gave the code {code}")
