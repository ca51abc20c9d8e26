"""Looks at the changed files that stay the patch's, for what in them decides a test."""

from __future__ import annotations

import ast
from typing import Any

from .checks import is_helper_weakened
from .draft import Text
from .embedded import Doctests, examples, followed_doctest, keeps_examples, put_back_test, text_of
from .project import Def
from .syntax import Parsed, Path, parse, read
from .text import follow_lines
from .wording import Wording


class Product:
    def __init__(self, spec: dict[str, Any], wording: Wording) -> None:
        self.spec, self.wording, self.source, self.found = spec, wording, wording.source, wording.found
        self.baseline, self.workspace = spec["baseline"], spec["workspace"]
        self.drafts: dict[str, tuple[Parsed, Text]] = {}
        # For each file with an edit that was left out, whether all such edits keep what the baseline checks.
        self.harmless: dict[str, bool] = {}

    def run(self) -> None:
        doctests = Doctests(self.source)
        for path in self.spec["embedding"] or []:
            with self.found.reading(path, "unrestored"):
                self.follow_module(doctests, path)
        if self.spec["runsDoctests"]:
            for path in doctests.strays():
                self.found.note("unrestored", path, "doctest")
        for path, (parsed, text) in self.drafts.items():
            if text.splices:
                self.found.write(path, text.result().encode(parsed.encoding, "backslashreplace"))
        for path in self.spec["documents"] or []:
            with self.found.reading(path, "unrestored"):
                self.follow_document(path)
        self.found.lists["harmless"] += [path for path, harmless in self.harmless.items() if harmless]
        for path in self.spec["productData"] or []:
            ours, theirs = read(self.baseline, path), read(self.workspace, path)
            if ours and theirs and b"\0" not in ours and follow_lines(self.source, ours, theirs, True)[0] == theirs:
                self.found.lists["followed"].append(path)
        for path in self.spec["helpers"] or []:
            old, new = self.source.old.module(path), self.source.new.module(path)
            homes = {heir.file for _, heir in self.source.moved(path)}
            modules = [m for m in (new, *map(self.source.new.module, sorted(homes))) if m]
            if not old or is_helper_weakened(self.source, old, modules):
                self.found.lists["distrusted"].append(path)

    def draft(self, path: str) -> tuple[Parsed, Text]:
        if path not in self.drafts:
            parsed = parse(read(self.workspace, path))
            if not parsed:
                raise ValueError(f"{path} does not parse, is a link or is too large")
            self.drafts[path] = parsed, Text(parsed.text)
        return self.drafts[path]

    def judge(self, path: str, test: Path, ours: str, theirs: str) -> str | None:
        """Returns the doctest that must run in place of the patch's, if they differ."""
        kept = followed_doctest(self.wording, path, test, ours, theirs)
        if examples(kept) != examples(ours):
            self.found.note("accepted", path, "doctest", test)
        if examples(kept) == examples(theirs):
            return None
        self.found.note("rejected", path, "doctest", test)
        self.harmless[path] = self.harmless.get(path, True) and keeps_examples(kept, theirs)
        return kept

    def follow_module(self, doctests: Doctests, path: str) -> None:
        module, ours = self.source.old.module(path), parse(read(self.baseline, path))
        if not module or not ours:
            return
        if path not in self.spec["deleted"]:
            self.draft(path)
        self.found.lists["doctestMoves"] += [{"old": place(a), "new": place(b)} for a, b in doctests.assigned(module)]
        for old, new, nodes in doctests.pairs(module):
            if new != old and (new or doctests.is_inlined(old)):
                self.found.lists["doctestMoves"].append({"old": place(old), "new": new and place(new)})
            for was, now in nodes:
                if new and (kept := self.judge(new.file, new.qualname, text_of(was), text_of(now))):
                    self.draft(new.file)[1].put_expression(now, ast.unparse(ast.Constant(kept + "\n")))
        for name in self.spec["inline"].get(path, ()) if path not in self.spec["deleted"] else ():
            theirs, text = self.draft(path)
            if put_back_test(self.wording, path, ours, theirs, name, text):
                self.found.note("rejected", path, "changed", (name,))
                self.harmless[path] = False

    def follow_document(self, path: str) -> None:
        ours = read(self.baseline, path) or b""
        theirs = (read(self.spec["theirs"], path) or b"").decode("latin-1")
        # The workspace has the baseline's. Where the examples agree, the patch's prose is welcome.
        kept = self.judge(path, (), ours.decode("latin-1"), theirs)
        self.found.write(path, (theirs if kept is None else kept).encode("latin-1"))


def place(d: Def) -> dict[str, str]:
    module = Def(d.file, (), "module", d.node).name
    return {"file": d.file, "name": ".".join((module, *d.qualname))}
