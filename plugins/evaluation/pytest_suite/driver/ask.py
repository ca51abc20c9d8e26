"""A script that runs the untouched project's code for its metadata, and writes the answer to a file as JSON."""

from __future__ import annotations

import importlib
import json
import os
import runpy
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any
from unittest import mock

BUILD_TOOLS = ("setuptools", "distutils", "pkg_resources", "wheel", "Cython", "setuptools_rust", "setuptools_scm")


def answer(value: object) -> None:
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        json.dump(value, file, default=lambda _: None, skipkeys=True)
    os._exit(0)


class AbsentTools:
    """Gives setup.py an empty stand-in for each build tool that the environment lacks."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name.partition(".")[0] in BUILD_TOOLS else None

    def create_module(self, spec: ModuleSpec) -> Any:
        return mock.MagicMock(__version__="99")

    def exec_module(self, module: ModuleType) -> None:
        pass


def main() -> None:
    sys.path[0] = os.getcwd()
    if sys.argv[2] == "attribute":
        module, _, name = sys.argv[3].rpartition(".")
        sys.path[1:1] = [os.path.join(sys.argv[-1], root) for root in sys.argv[4:-1]]
        value = getattr(importlib.import_module(module), name)
        value = value() if callable(value) else value
        answer(".".join(map(str, value)) if isinstance(value, tuple) else str(value))
    sys.meta_path.append(AbsentTools())
    target = sys.argv[:]

    def setup(**arguments: object) -> None:
        sys.argv = target
        answer(arguments)

    for name in ("setuptools", "distutils.core"):
        setattr(importlib.import_module(name), "setup", setup)  # noqa: B010
    sys.argv = ["setup.py", "egg_info"]
    runpy.run_path("setup.py", run_name="__main__")


if __name__ == "__main__":
    main()
