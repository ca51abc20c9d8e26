"""Carries the edits that follow a refactoring over to the baseline's tests.

Reads a job on stdin and writes the findings on stdout. The workspace already holds the baseline's
tests, and is only read: the patch's versions are in one folder, and the results go to another.
"""

from __future__ import annotations

import json
import os
import posixpath
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .calls import Calls
from .doubles import follow_doubles
from .draft import Draft
from .ids import id_renames
from .names import Names
from .project import Project, find_roots
from .refactoring import Refactoring
from .report import added_kind, compare, swaps_import
from .signatures import Signatures
from .syntax import parse, read
from .text import follow_lines
from .units import TestFile, Unit, is_dissolved, pair


class Job:
    def __init__(self, spec: dict[str, Any]) -> None:
        self.baseline, self.theirs, self.output = spec["baseline"], spec["theirs"], spec["output"]
        self.tests: dict[str, dict[str, Any]] = {test["path"]: test for test in spec["tests"]}
        trees = [self.baseline, spec["workspace"]]
        roots = find_roots(trees, spec["sources"])
        old, new = (Project(a, b, roots, set(self.tests)) for a, b in (trees, trees[::-1]))
        self.source = Refactoring(old, new, spec["sources"])
        self.signatures = Signatures(self.source)
        self.found: dict[str, list[Any]] = {"accepted": [], "rejected": [], "rewritten": [], "idRenames": []}

    def note(self, verdict: str, file: str, kind: str, unit: Unit | None = None) -> None:
        test = "::".join(unit.qualname).replace("'", "") if unit else ""
        self.found[verdict].append({"file": file, "test": test, "kind": kind})

    def write(self, file: str, data: bytes) -> None:
        path = os.path.join(self.output, file)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as output:
            output.write(data)
        self.found["rewritten"].append(file)

    @contextmanager
    def reading(self, file: str) -> Iterator[None]:
        """A file that defeats the analysis stays the baseline's, and takes no other with it."""
        try:
            yield
        except Exception:
            traceback.print_exc(limit=-5)
            self.note("rejected", file, "unreadable")

    def run(self) -> None:
        old: dict[str, TestFile] = {}
        new: dict[str, TestFile] = {}
        for path, test in self.tests.items():
            with self.reading(path):
                if path.endswith(".py"):
                    self.load(path, test["status"], old, new)
                else:
                    self.follow_data(path, test["status"], test["runner"])
        pairs = pair(old, new, self.source)
        for file in old.values():
            with self.reading(file.path):
                self.follow_code(file, pairs)
        taken = set(pairs.values())
        for path, file in new.items():
            if path not in old and taken.isdisjoint(file.units.values()):
                self.note("rejected", path, self.added_file_kind(path))
                continue
            for unit in file.units.values():
                if unit.qualname and unit not in taken:
                    self.note("rejected", path, added_kind(unit, old.get(path)), unit)

    def added_file_kind(self, path: str) -> str:
        if self.tests[path]["runner"]:
            return "runner_settings"
        return "hook" if posixpath.basename(path) == "conftest.py" else "added"

    def load(self, path: str, status: str, old: dict[str, TestFile], new: dict[str, TestFile]) -> None:
        ours, theirs = parse(read(self.baseline, path)), parse(read(self.theirs, path))
        if status != "added" and not ours or status != "deleted" and not theirs:
            self.note("rejected", path, "unreadable")
            return
        if theirs:
            new[path] = TestFile(path, theirs, self.source.new)
        if ours:
            old[path] = TestFile(path, ours, self.source.old)

    def follow_data(self, path: str, status: str, runner: bool) -> None:
        ours, theirs = read(self.baseline, path), read(self.theirs, path)
        left_out = True
        if ours is not None and theirs is not None and b"\0" not in ours:
            merged, left_out = follow_lines(self.source, ours, theirs, bare=not runner)
            if merged != ours:
                self.write(path, merged)
                self.note("accepted", path, "string")
        if left_out:
            self.note("rejected", path, "runner_settings" if runner else "added" if status == "added" else "data")

    def follow_code(self, file: TestFile, pairs: dict[Unit, Unit]) -> None:
        units = list(file.units.values())
        homes = list(dict.fromkeys(pairs[unit].file for unit in units if unit in pairs))
        if not homes:
            self.note("rejected", file.path, "dropped")
            return
        draft = Draft(file, self.source)
        names, calls = Names(draft, homes, self.signatures), Calls(draft, homes, self.signatures)
        for unit in units:
            names.follow_imports(unit, pairs.get(unit))
        for unit in units:
            counterpart = pairs.get(unit)
            names.follow(unit, counterpart)
            calls.follow(unit, counterpart)
            if counterpart:
                follow_doubles(draft, self.signatures, unit, counterpart)
        if draft.accepted or draft.replaced:
            renames = list(id_renames(draft))
            self.write(file.path, draft.render())
            self.found["idRenames"] += renames
        for unit, kind in draft.accepted:
            self.note("accepted", file.path, kind, unit)
        self.report(draft, homes, pairs)

    def report(self, draft: Draft, homes: list[TestFile], pairs: dict[Unit, Unit]) -> None:
        path = draft.file.path
        if any(swaps_import(draft, home) for home in homes):
            self.note("rejected", path, "stand_in")
        for unit in draft.file.units.values():
            counterpart = pairs.get(unit)
            if not counterpart:
                if not is_dissolved(unit, pairs):
                    self.note("rejected", path, "dropped", unit)
                continue
            if counterpart.name != unit.name or counterpart.qualname[:-1] != unit.qualname[:-1]:
                hidden = unit.name.lower().startswith("test") and not counterpart.name.lower().startswith("test")
                self.note("rejected" if hidden else "accepted", path, "dropped" if hidden else "renamed_test", unit)
            # A file that moved whole is noted once.
            if counterpart.file.path != (homes[0].path if unit.qualname else path):
                self.note("accepted", path, "moved_test", unit)
            for kind in compare(draft, unit, counterpart):
                self.note("rejected", path, "runner_settings" if self.tests[path]["runner"] else kind, unit)


def main() -> None:
    results = []

    def work() -> None:
        job = Job(json.load(sys.stdin))
        job.run()
        results.append(job.found)

    warnings.simplefilter("ignore")  # about the project's escapes and literals
    # With a large stack, deep nesting ends in a RecursionError rather than a crash.
    sys.setrecursionlimit(5000)
    threading.stack_size(256 << 20)
    worker = threading.Thread(target=work)
    worker.start()
    worker.join()
    if not results:
        sys.exit(1)
    json.dump(results[0], sys.stdout)
