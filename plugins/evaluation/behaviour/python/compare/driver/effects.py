"""Records what a call does to the world around it, and keeps that from happening. Only for use in a fork."""

from __future__ import annotations

import builtins
import dis
import io
import logging
import os
import sys
import tempfile
import time
import warnings
from types import FrameType
from typing import Any

from .describe import brief, scrub
from .isolate import SCRATCH, restart_clock

MAX_CALLS = 200
OPEN = io.open
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Audit events, by how their names start.
CHANGES_FILES = (
    *("os.chmod", "os.chown", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"),
    *("os.truncate", "os.utime", "os.setxattr", "shutil.rmtree", "sqlite3.connect"),
)
REACHES_OUT = ("os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.system", "subprocess.", "signal.pthread_kill")
USES_NETWORK = ("socket.bind", "socket.connect", "socket.send", "socket.getaddr", "socket.gethostby", "socket.getname")


class Stopped(BaseException):
    """Ends a call that was about to change something outside its process."""


def is_discarded(frame: FrameType | None) -> bool:
    """Whether the call that a frame is making is a statement, and so is made for its effect."""
    while frame and frame.f_globals.get("__name__", "").endswith("mock"):
        frame = frame.f_back
    rest = frame.f_code.co_code[frame.f_lasti + 2 :: 2] if frame else b""
    return next((dis.opname[code] for code in rest if code), "") == "POP_TOP"


def is_importing() -> bool:
    """Whether the call is loading a module, which another version may have loaded long before."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name not in ("<module>", "isolated"):
        frame = frame.f_back
    return bool(frame and frame.f_code.co_name == "<module>")


class Effects:
    replace = staticmethod(setattr)

    def __init__(self) -> None:
        # Each call, and whether it was made for its effect.
        self.calls: list[tuple[str, bool]] = []
        self.files: dict[str, str] = {}
        self.stopped = False
        self.streams = {"stdout": io.BytesIO(), "stderr": io.BytesIO()}
        self.writers = [io.TextIOWrapper(stream, "utf-8", write_through=True) for stream in self.streams.values()]

    def start(self) -> None:
        sys.stdout, sys.stderr = self.writers
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        self.replace(warnings, "showwarning", lambda text, kind, *_: self.add(f"warns {kind.__name__}: {text}"))
        self.replace(logging.Logger, "isEnabledFor", lambda *_: True)
        self.replace(logging.Logger, "handle", lambda _, record: self.log(record))
        self.replace(time, "sleep", lambda seconds: self.add(f"sleeps for {seconds}", effect=False))
        for name in ("unittest.mock", "mock.mock"):
            if name in sys.modules:
                self.watch_mocks(sys.modules[name].CallableMixin)
        self.guard()

    def guard(self) -> None:
        sys.dont_write_bytecode = True
        tempfile.tempdir = SCRATCH
        for module in (builtins, io):
            if module.open is OPEN:
                self.replace(module, "open", self.open)
        sys.addaudithook(self.audit)

    def add(self, text: str, effect: bool = True) -> None:
        if len(self.calls) < MAX_CALLS:
            self.calls.append((scrub(text), effect and not is_importing()))

    def called(self, name: str, args: Any, keywords: dict[str, Any], caller: FrameType | None) -> None:
        # Whether an argument goes by position or by name is the caller's choice.
        self.add(f"calls {name}({', '.join(map(brief, args))}, **{sorted(keywords)})", effect=False)
        values = sorted(map(brief, [*args, *keywords.values()]))
        self.add(f"calls {name} with {', '.join(values) or 'nothing'}", is_discarded(caller))

    def watch_mocks(self, mixin: Any) -> None:
        original = mixin._increment_mock_call

        def count(mock: Any, /, *args: Any, **keywords: Any) -> None:
            if not (name := mock._extract_mock_name()).endswith("__"):
                self.called(name, args, keywords, sys._getframe(1))
            original(mock, *args, **keywords)

        mixin._increment_mock_call = count

    def log(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
        except Exception:
            message = str(record.msg)
        self.add(f"logs {record.levelname}: {message}" + " with a traceback" * bool(record.exc_info))

    def open(self, file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
        """Leads what is written to a copy."""
        if not isinstance(file, int) and not keywords.get("opener"):
            path = os.path.abspath(os.fsdecode(file))
            if set(mode) & set("wax+") and path not in self.files and os.path.isdir(os.path.dirname(path)):
                copy = self.files[path] = f"{SCRATCH}/{os.getpid()}-{len(self.files)}"
                if os.path.exists(path):
                    with OPEN(copy, "wb") as to, OPEN(path, "rb") as source:
                        to.write(source.read())
            file = self.files.get(path, file)
        return OPEN(file, mode, *args, **keywords)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "import":
            # A call that loads a large library does not hang.
            restart_clock()
        if event == "open" and args[2] & WRITES or event.startswith(CHANGES_FILES):
            paths = args[: 2 if event in ("os.link", "os.rename") else 1]
            if all(type(p) is int or str(p).startswith((SCRATCH, os.devnull, ":memory:")) for p in paths):
                return
        elif not event.startswith(REACHES_OUT + USES_NETWORK):
            return
        self.add(f"tries {event}({', '.join(map(brief, args[:2]))})", effect=False)
        self.stopped = True
        raise Stopped

    def seen(self) -> tuple[dict[str, str], list[str]]:
        """What happened, and of that what cannot be an inner detail."""
        effects = [text for text, effect in self.calls if effect]
        texts = {text: "yes" for text, _ in self.calls}
        if len(effects) > 1:
            texts["._order of effects"] = scrub("; ".join(effects))
        written = {f"prints to {name}": s.getvalue() for name, s in self.streams.items() if not s.closed and s.tell()}
        for path, copy in self.files.items():
            if os.path.exists(copy):
                with OPEN(copy, "rb") as file:
                    written[scrub(f"writes to {path}")] = file.read()
                os.remove(copy)
        texts.update({name: scrub(repr(data.decode(errors="replace"))) for name, data in written.items()})
        return texts, [*effects, *written]
