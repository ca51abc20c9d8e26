"""Carries the edits that follow a refactoring over to the baseline's tests.

Reads a job on stdin and writes the findings on stdout. The workspace already holds the baseline's
tests, and is only read: the patch's versions are in one folder, and the results go to another.
"""

from __future__ import annotations

import ast
import json
import posixpath
import sys
import threading
import warnings
from typing import Any

from .calls import Calls
from .checks import is_reshaped, is_split, keeps_checks
from .doubles import follow_doubles
from .draft import Draft
from .embedded import docstrings, examples, followed_doctest, text_of
from .findings import Findings
from .ids import id_renames
from .names import Names
from .product import Product
from .project import Project, find_roots
from .refactoring import Refactoring
from .report import added_kind, compare, swaps_import
from .signatures import Signatures
from .syntax import parse, read
from .text import follow_lines
from .units import TestFile, Unit, is_dissolved, pair
from .wording import Wording

# The kinds of edit that can hide a break while every assertion stays.
HIDING = {"dropped", "skip", "stand_in", "monkeypatch", "hook", "runner_settings", "unreadable"}


class Job:
    def __init__(self, spec: dict[str, Any]) -> None:
        self.baseline, self.theirs = spec["baseline"], spec["theirs"]
        self.tests: dict[str, dict[str, Any]] = {test["path"]: test for test in spec["tests"] or []}
        trees = [self.baseline, spec["workspace"]]
        roots = find_roots(trees, spec["sources"])
        old, new = (Project(a, b, roots, set(self.tests)) for a, b in (trees, trees[::-1]))
        self.source = Refactoring(old, new, spec["sources"])
        self.signatures = Signatures(self.source)
        self.found = Findings(spec["output"])
        self.wording = Wording(spec, self.source, self.found)
        self.product = Product(spec, self.wording)
        # The files whose patched form keeps all that the baseline's checks.
        self.keeping: list[TestFile] = []

    def note(self, verdict: str, file: str, kind: str, unit: Unit | None = None) -> None:
        self.found.note(verdict, file, kind, unit.qualname if unit else ())

    def run(self) -> None:
        old: dict[str, TestFile] = {}
        new: dict[str, TestFile] = {}
        for path, test in self.tests.items():
            with self.found.reading(path):
                if path.endswith(".py"):
                    self.load(path, test["status"], old, new)
                else:
                    self.follow_data(path, test["status"], test["runner"])
        pairs = pair(old, new, self.source)
        for file in old.values():
            with self.found.reading(file.path):
                self.follow_code(file, pairs)
        taken = set(pairs.values())
        for path, file in new.items():
            if path not in old and taken.isdisjoint(file.units.values()):
                self.note("rejected", path, self.added_file_kind(path))
                continue
            for unit in file.units.values():
                if unit.qualname and unit not in taken:
                    self.note("rejected", path, added_kind(unit, old.get(path)), unit)
        self.product.run()
        self.find_harmless()

    def find_harmless(self) -> None:
        """Keeps the files whose edits a change of the source's shape may need."""
        harmless = self.found.lists["harmless"]
        keeping = [file.path for file in self.keeping if not HIDING & self.found.kinds(file.path)]
        added = [path for path, test in self.tests.items() if test["status"] == "added" and not test["runner"]]
        if (keeping or harmless) and not is_reshaped(self.source, self.signatures):
            harmless.clear()
        elif keeping:
            harmless += keeping + added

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
            lines = zip(*([line.decode("latin-1") for line in data.splitlines(True)] for data in (ours, merged)))
            merged = "".join(b if self.wording.allows(path, (), [(a, b)]) else a for a, b in lines).encode("latin-1")
            if merged != ours:
                self.found.write(path, merged)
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
        names, calls = Names(draft, homes, self.signatures, self.wording), Calls(draft, homes, self.signatures)
        for unit in units:
            names.follow_imports(unit, pairs.get(unit))
        for unit in units:
            counterpart = pairs.get(unit)
            names.follow(unit, counterpart)
            calls.follow(unit, counterpart)
            if counterpart:
                follow_doubles(draft, self.signatures, unit, counterpart)
        self.follow_docstrings(draft, homes[0])
        if draft.accepted or draft.replaced:
            renames = list(id_renames(draft))
            self.found.write(file.path, draft.render())
            self.found.lists["idRenames"] += renames
        for unit, kind in draft.accepted:
            self.note("accepted", file.path, kind, unit)
        self.report(draft, homes, pairs)
        if keeps_checks(draft, names, pairs):
            self.keeping.append(file)
            for unit in units:
                was, now = ("::".join((u.file.path, *u.qualname)) for u in (unit, pairs[unit]))
                if was != now:
                    self.found.lists["testMoves"].append({"old": was, "new": now})
                if unit.qualname and is_split(self.source, unit, pairs[unit]):
                    self.note("split", file.path, "changed", unit)

    def follow_docstrings(self, draft: Draft, home: TestFile) -> None:
        theirs = docstrings(home.parsed.tree)
        for name, nodes in docstrings(draft.file.parsed.tree).items():
            for was, now in zip(nodes, theirs.get(name, ())):
                kept = followed_doctest(self.wording, draft.file.path, name, text_of(was), text_of(now))
                if examples(kept) != examples(text_of(was)):
                    draft.replaced[was] = ast.Constant(kept + "\n")
                    self.found.note("accepted", draft.file.path, "doctest", name)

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
        results.append(job.found.lists)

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
