"""Proves that a run used the workspace's code."""

from __future__ import annotations

import importlib.metadata
import os
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .editable import is_under


def strays(installed: dict[str, Any], tree: str, since: float) -> Iterator[str]:
    """Describes each module of the project that came from outside the tree. A copy that a test made is no stray."""
    owned = set(installed["owned"])
    shipped = {
        str(dist.locate_file(file))
        for name in installed["names"]
        for dist in importlib.metadata.distributions(name=name)
        for file in dist.files or ()
    }
    for name, module in sorted(sys.modules.copy().items(), key=lambda item: str(item[0])):
        # Neither getattr nor isinstance, which a lazy module or a proxy would answer in its own way.
        is_module = issubclass(type(module), ModuleType)
        file = vars(ModuleType)["__dict__"].__get__(module).get("__file__") if is_module else None
        if not isinstance(file, str) or not file.endswith(".py") or not (name in owned or file in shipped):
            continue
        # A project may put another's module under one of its own names.
        is_named_so = file.removesuffix(".py").removesuffix("/__init__").endswith(name.replace(".", "/"))
        if is_named_so and os.path.isfile(file) and not is_under(os.path.realpath(file), [os.path.realpath(tree)]):
            if os.stat(file).st_ctime < since:
                yield f"{name} from {file}"
