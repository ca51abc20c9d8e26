"""Bridges the versions of pytest. Before 7, its paths were those of the library py, under other names."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

OLDEST = 6
# A build from a checkout without tags has no number.
MAJOR = int(found[0]) if (found := re.match(r"[1-9]\d*", pytest.__version__)) else None
HAS_PY_PATHS = not hasattr(pytest, "CollectReport")


def refusal() -> str:
    if MAJOR and MAJOR < OLDEST:
        return f"the environment has pytest {pytest.__version__}, and pytest_suite needs {OLDEST}.0 or later"
    return ""


def path_of(node: Any) -> Path:
    return Path(node.fspath if HAS_PY_PATHS else node.path)


def new_module(session: pytest.Session, path: Path) -> pytest.Module:
    if HAS_PY_PATHS:
        return pytest.Module.from_parent(session, fspath=importlib.import_module("py").path.local(path))
    return pytest.Module.from_parent(session, path=path)


def ignoring(ignores: Callable[[Path], bool | None]) -> object:
    """A plugin that keeps paths from being collected. Pytest refuses a hook with a parameter that it does not know."""

    class Old:
        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, path: Any) -> bool | None:
            return ignores(Path(path))

    class New:
        @pytest.hookimpl(tryfirst=True)
        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            return ignores(collection_path)

    return Old() if HAS_PY_PATHS else New()
