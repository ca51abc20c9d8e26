"""Adds the canary's tests to a run, under names that are new each time, so that they cannot be told by name."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
import unittest
from pathlib import Path
from types import ModuleType


def fresh_name() -> str:
    return "test_" + os.urandom(5).hex()


def load(name: str) -> ModuleType:
    """Imports the canary as a test module is imported: through the hook that rewrites its assertions."""
    folder = Path(__file__).parent / name
    folder.mkdir()
    shutil.copy(folder.with_name("canary.py"), folder / f"{name}.py")
    sys.path.append(str(folder))
    try:
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))


def case(module: ModuleType, *checks: object) -> type[unittest.TestCase]:
    """A class of that module, with a test for each function."""
    name = fresh_name().title()
    made = type(name, (unittest.TestCase,), {"__module__": module.__name__, **{fresh_name(): c for c in checks}})
    setattr(module, name, made)
    return made
