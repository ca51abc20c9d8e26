"""Compiles files and imports modules. Each probe is reported like a test."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from collections.abc import Callable
from functools import partial

from .job import Job
from .references import dangling


def probe(job: Job, name: str, action: Callable[[], object]) -> None:
    if name in job.skip:
        return
    job.emit(event="start", id=name)
    try:
        action()
    except BaseException as error:
        message = f"{type(error).__name__}: {error}".replace(job.root + "/", "")[:400]
        # The module that is absent, or lacks a name.
        source = error.name if isinstance(error, ImportError) else None
        absent = isinstance(error, ModuleNotFoundError)
        trace = "".join(traceback.format_exception(type(error), error, error.__traceback__, limit=-8))
        job.emit(event="test", id=name, outcome="failed", message=message, source=source, absent=absent, trace=trace)
    else:
        job.emit(event="test", id=name, outcome="passed")


def compile_file(path: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)


def in_child(job: Job, action: Callable[[], object]) -> bool:
    """Reports whether the action reached its end."""
    child = os.fork()
    if child == 0:
        code, job.pid = 1, os.getpid()
        try:
            action()
            code = 42  # not 0, which is what project code exits with
        finally:
            os._exit(code)
    status = os.waitpid(child, 0)[1]
    job.emit(event="abandoned")
    return os.waitstatus_to_exitcode(status) == 42


def alone(job: Job, modules: list[str]) -> None:
    """Imports each module before any other, which is when a cycle shows."""
    for module in modules:
        in_child(job, partial(probe, job, "alone " + module, partial(importlib.import_module, module)))


def alone_in(job: Job, package: str, modules: list[str]) -> None:
    """Any import starts with the top package, so its modules can share that."""
    if "package " + package in job.skip:
        raise ImportError(package)
    job.emit(event="loading", id="package " + package)
    try:
        importlib.import_module(package)
    finally:
        job.emit(event="loaded")
    alone(job, modules)


def check_references(job: Job, module: str) -> None:
    if module in sys.modules:
        for name, message in dangling(sys.modules[module], set(job.fields["packages"] or [])):
            job.emit(event="dangling", id=name, message=message.replace(job.root + "/", ""))


def main(job: Job) -> None:
    job.enter()
    sys.argv = ["assay"]
    job.emit(event="collected", count=1)
    for path in job.fields["compile"] or []:
        probe(job, "compile " + path, partial(compile_file, path))
    packages: dict[str, list[str]] = {}
    for module in job.fields["alone"] or []:
        packages.setdefault(module.partition(".")[0], []).append(module)
    for package, modules in packages.items():
        if not in_child(job, partial(alone_in, job, package, modules)):
            alone(job, modules)
    probe(job, "setup importSetup", partial(exec, job.fields["setup"], {}))
    for module in job.fields["together"] or []:
        probe(job, "import " + module, partial(importlib.import_module, module))
    for module in job.fields["references"] or []:
        probe(job, "references " + module, partial(check_references, job, module))
    job.emit(event="finished")
