"""What the analysis answers."""

from __future__ import annotations

import os
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .syntax import Path


class Findings:
    def __init__(self, output: str) -> None:
        self.output = output
        # The lists are those of the type findings in script.go.
        self.lists: dict[str, list[Any]] = defaultdict(list)

    def note(self, verdict: str, file: str, kind: str, test: Path = ()) -> None:
        self.lists[verdict].append({"file": file, "test": "::".join(test).replace("'", ""), "kind": kind})

    def write(self, file: str, data: bytes) -> None:
        path = os.path.join(self.output, file)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as output:
            output.write(data)
        self.lists["rewritten"].append(file)

    def kinds(self, file: str) -> set[str]:
        return {edit["kind"] for edit in self.lists["rejected"] if edit["file"] == file}

    @contextmanager
    def reading(self, file: str, verdict: str = "rejected") -> Iterator[None]:
        """A file that defeats the analysis takes no other with it."""
        try:
            yield
        except Exception:
            traceback.print_exc(limit=-5)
            self.note(verdict, file, "unreadable")
