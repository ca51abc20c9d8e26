"""Makes an installed project's entry points lead where the workspace's build files now point them.

Every interpreter of the environment loads this at its start, so each function imports what it needs.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

ENTRY = r"""([\w.-]+)["']?\s*=\s*["']?([A-Za-z_][\w.]*(?::[\w.]+)?)"""
SITE = os.path.dirname(os.path.abspath(__file__))


def text_of(*path: str) -> str:
    try:
        with open(os.path.join(*path), encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def moves(info: str) -> dict[tuple[str, str], str]:
    """For each name and target that the build files have lost, the new target, or "" if the entry is gone."""
    import json
    import re

    installed = json.loads(text_of(SITE, info, "assay.json"))
    folder = os.path.join(os.environ.get("ASSAY_WORKSPACE", "/workspace"), installed["folder"])
    was = {entry for text in installed["files"].values() for entry in re.findall(ENTRY, text)}
    now = {entry for name in installed["files"] for entry in re.findall(ENTRY, text_of(folder, name))}
    targets = dict(sorted(now - was))
    return {entry: targets.get(entry[0], "") for entry in was - now}


def run(info: str, name: str, target: str) -> None:
    import functools
    import importlib

    module, _, function = moves(info).get((name, target), target).partition(":")
    if not function:
        sys.exit(f"{name}: the project's build files no longer have this command")
    command: Any = functools.reduce(getattr, function.split("."), importlib.import_module(module))
    sys.exit(command())


class Finder:
    """Offers the metadata ahead of the installed one, once an entry point has changed."""

    def __init__(self, info: str) -> None:
        self.info = info

    def find_spec(self, *args: object, **kwargs: object) -> None:
        return None

    def find_distributions(self, context: Any = None) -> Iterator[Any]:
        import re
        from importlib import metadata
        from pathlib import Path

        wanted = getattr(context, "name", None) or self.info.partition("-")[0]
        is_wanted = len({re.sub(r"[-_.]+", "_", name).lower() for name in (wanted, self.info.partition("-")[0])}) == 1
        if not is_wanted or SITE not in (os.path.abspath(path) for path in getattr(context, "path", sys.path)):
            return
        moved = moves(self.info)

        def follow(line: re.Match[str]) -> str:
            target = moved.get((line[1], line[2]))
            return line[0] if target is None else target and f"{line[1]} = {target}{line[3]}"

        before = text_of(SITE, self.info, "entry_points.txt")
        after = re.sub(f"(?m)^{ENTRY}(.*)", follow, before)

        class Followed(metadata.PathDistribution):
            def read_text(self, filename: Any) -> Any:
                return after if filename == "entry_points.txt" else super().read_text(filename)

        if after != before:
            yield Followed(Path(SITE, self.info))


def start(info: str) -> None:
    if not any(isinstance(finder, Finder) and finder.info == info for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder(info))
