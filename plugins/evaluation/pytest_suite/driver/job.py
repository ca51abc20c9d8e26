"""What all drivers share: the job, the report, and the way into the project.

A report is signed lines of JSON, as the Go package channel reads them. The console's text is never parsed: any test can
print a summary.
"""

from __future__ import annotations

import hmac
import importlib
import importlib.util
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable
from typing import Any

from . import editable
from .origins import strays

ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{6,}")
REPORT_FD = 3


def sender(key: bytes) -> Callable[[dict[str, Any]], None]:
    # Bound now, since tests mock these modules.
    os.set_inheritable(REPORT_FD, False)
    write, sign, encode, clock = os.write, hmac.digest, json.JSONEncoder().encode, time.monotonic

    def send(record: dict[str, Any]) -> None:
        text = encode({**record, "at": clock()}).encode()
        # The first line break ends whatever else was written there.
        line = b"\n%s %s\n" % (sign(key, text, "sha256").hex().encode(), text)
        while line:
            line = line[write(REPORT_FD, line) :]

    return send


class Job:
    def __init__(self) -> None:
        self.fields: dict[str, Any] = json.loads(sys.stdin.buffer.read())
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        self.send = sender(self.fields.pop("key").encode())
        self.root = os.getcwd()
        self.installed: dict[str, Any] = self.fields["installed"]
        if self.installed:
            # The environment may lead into the project, which must wait for enter.
            trees = [self.root, self.installed["tree"]]
            sys.path[:] = [path for path in sys.path if not editable.is_under(os.path.abspath(path), trees)]
            sys.path.insert(0, self.installed["metadata"])
            editable.activate(self.installed, self.root)
        self.skip = set(self.fields["skip"] or [])
        self.files = None if self.fields["files"] is None else set(self.fields["files"])
        self.only = {name: set(ids) for name, ids in (self.fields["only"] or {}).items()}
        self.getpid, self.pid = os.getpid, os.getpid()

    def emit(self, **record: Any) -> None:
        # A test that forks must not report the rest of the suite twice.
        if self.getpid() == self.pid:
            self.send(record)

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
        # The metadata stays first, so that none that the patch adds can stand in for it.
        sys.path[1:1] = paths
        given = filter(None, [os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join([self.installed["metadata"], *paths, *given])
        if self.root == self.installed["tree"] and os.path.isdir(self.installed["bin"]):
            sys.executable = os.path.join(self.installed["bin"], "python")
            os.environ["PATH"] = os.pathsep.join([self.installed["bin"], *os.get_exec_path()])

    def check_origins(self) -> None:
        # The drivers were written just before this process started.
        since = os.stat(__file__).st_ctime if os.path.exists(__file__) else 0
        for text in strays(self.installed, self.root, since):
            self.emit(event="stray", message=text)


def start(driver: str) -> None:
    leave, streams = os._exit, (sys.stdout, sys.stderr)
    # The job goes first: the runner itself may import the project, as pytest does pluggy.
    job = Job()
    importlib.import_module(f"{__package__}.{driver}").main(job)
    try:
        for stream in streams:
            stream.flush()
    finally:
        leave(0)  # a thread that a test left running must not hold the run open
