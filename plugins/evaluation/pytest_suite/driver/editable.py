"""Makes a process import the project from its tree, even where the environment has a copy of it.

Subprocesses load this file on its own, so it imports nothing of the drivers'.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def is_under(path: str | None, folders: Sequence[str]) -> bool:
    return bool(path) and any(f"{path}/".startswith(folder + "/") for folder in folders)


class Finder:
    def __init__(self, installed: dict[str, Any], tree: str) -> None:
        self.owned, self.sites = set(installed["owned"]), installed["sites"]
        self.tree, self.roots = tree, [os.path.normpath(os.path.join(tree, root)) for root in installed["roots"]]

    def is_copy(self, file: str | None) -> bool:
        return is_under(file, self.sites) and not is_under(file, [self.tree])

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.owned:
            return None
        usual = PathFinder.find_spec(name, path, target)
        if usual and usual.origin and not self.is_copy(usual.origin):
            return None
        ours = PathFinder.find_spec(name, [os.path.join(root, *name.split(".")[:-1]) for root in self.roots], target)
        if not ours and usual and usual.origin:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return ours


def activate(installed: dict[str, Any], tree: str) -> None:
    finder = Finder(installed, tree)
    at = next((n for n, other in enumerate(sys.meta_path) if other is PathFinder), 0)
    sys.meta_path.insert(at, finder)
    # What the environment's start-up files imported.
    stale = {name for name in finder.owned if finder.is_copy(getattr(sys.modules.get(name), "__file__", None))}
    for name in list(sys.modules) if stale else ():
        if any(f"{name}.".startswith(top + ".") for top in stale):
            del sys.modules[name]


def start(installed: dict[str, Any]) -> None:
    """Turns the interpreter that the tests' subprocesses get into the environment's, whatever variables they pass."""
    import site

    sys.prefix, sys.exec_prefix = installed["prefixes"]
    for folder in installed["sitePackages"]:
        site.addsitedir(folder)
    tree = installed["tree"]
    roots = [os.path.normpath(os.path.join(tree, root)) for root in installed["roots"]]
    sys.path += [root for root in roots if root not in sys.path]
    activate(installed, tree)
