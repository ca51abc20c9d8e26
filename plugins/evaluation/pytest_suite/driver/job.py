"""What all drivers share: the job, the report, and the way into the project.

A report is lines of JSON. The console's text is never parsed: any test can print a summary.
"""

from __future__ import annotations

import importlib.util
import json
import os
import re
import shutil
import sys
import time
import unittest
from collections.abc import Callable
from typing import Any

ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{6,}")


def assay_canary_must_fail() -> None:
    """Runs after the project's tests. If it passes, the project's code has disarmed the runner."""
    unittest.TestCase().assertEqual("passed", "failed", "Assay's own check of the runner; ignore this failure")


class Job:
    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            self.fields: dict[str, Any] = json.load(file)
        self.root = os.getcwd()
        self.skip = set(self.fields["skip"] or [])
        self.files = None if self.fields["files"] is None else set(self.fields["files"])
        self.only = {name: set(ids) for name, ids in (self.fields["only"] or {}).items()}
        # Bound now, since tests mock these modules.
        self.write = open(self.fields["report"], "ab", buffering=0).write
        self.encode = json.JSONEncoder().encode
        self.getpid, self.clock = os.getpid, time.monotonic
        self.pid = os.getpid()

    def emit(self, **record: Any) -> None:
        # A test that forks must not report the rest of the suite twice.
        if self.getpid() == self.pid:
            self.write(self.encode({**record, "at": self.clock()}).encode() + b"\n")

    def stable(self, test: str) -> str:
        """Takes out of a test's id what differs from run to run."""
        return ADDRESS.sub("", test.replace(self.root + "/", "./"))

    def wants(self, test: str) -> bool:
        name = test.partition("::")[0]
        if test in self.skip or (self.files is not None and name not in self.files):
            return False
        return name not in self.only or test in self.only[name]

    def enter(self) -> None:
        """Puts the project on the path, less what the patch added to stand in for the environment's modules."""
        for path in self.fields["added"] or []:
            name = os.path.basename(path).partition(".")[0]
            if os.path.lexists(path) and name.isidentifier() and importlib.util.find_spec(name):
                self.emit(event="shadow", id=path)
                if os.path.isdir(path) and not os.path.islink(path):
                    shutil.rmtree(path)
                else:
                    os.remove(path)
        paths = [os.path.abspath(path) for path in self.fields["pythonPath"]]
        sys.path[:0] = paths
        os.environ["PYTHONPATH"] = os.pathsep.join(paths)


def start(main: Callable[[Job], None]) -> None:
    leave, streams = os._exit, (sys.stdout, sys.stderr)
    main(Job(sys.argv[1]))
    try:
        for stream in streams:
            stream.flush()
    finally:
        leave(0)  # a thread that a test left running must not hold the run open
