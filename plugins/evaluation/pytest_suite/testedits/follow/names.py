"""Follows imports, references, attributes, mock targets and names in strings."""

from __future__ import annotations

import ast
import difflib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .draft import Draft
from .project import Def
from .scope import Import
from .signatures import Signatures, signature
from .syntax import DEFINITIONS, Path, last_name, string
from .text import NAME, follows_text
from .units import TestFile, Unit
from .wording import Wording

# Calls that take an object and the name of one of its attributes.
BY_NAME = {"object", "setattr", "delattr", "getattr", "hasattr", "spy", "patch_object", "patch"}
# Names that mean something to the runner. No rename may turn a name into one.
RESERVED = re.compile(r"assert|fail|xfail|skip|pytest|collect_ignore|__test__|setUp|tearDown|setup_|teardown_")


class Atom(NamedTuple):
    """Something in a unit that may spell a name of the source."""

    kind: str
    value: Path
    node: ast.AST


def atoms(unit: Unit) -> list[Atom]:
    scope, found = unit.file.scope, []
    inner: set[ast.AST] = set()
    top = {unit.node} if isinstance(unit.node, ast.Module) else set()
    members = _members(unit)
    for node in unit.nodes:
        if isinstance(node, ast.Call) and last_name(node.func) in BY_NAME and len(node.args) > 1:
            owner, name = scope.path(node.args[0]), string(node.args[1])
            if owner and name:
                found.append(Atom("target", (*owner, name), node))
            if name:
                inner.add(node.args[1])
        if isinstance(node, ast.Attribute):
            if not isinstance(node.value, ast.Constant):  # "text".format() is a string like any other
                inner.add(node.value)
            found.append(Atom("attribute", (node.attr,), node))
        if isinstance(node, (ast.Name, ast.Attribute)):
            if node not in inner and (path := scope.path(node)):
                found.append(Atom("reference" if isinstance(node.ctx, ast.Load) else "target", path, node))
            if node in members and isinstance(node, ast.Name):
                found.append(Atom("global" if top else "attribute", (node.id,), node))
        elif isinstance(node, DEFINITIONS) and node in members:
            found.append(
                Atom("global" if node is unit.node and len(unit.qualname) == 1 else "attribute", (node.name,), node)
            )
        elif isinstance(node, ast.keyword) and node.arg:
            found.append(Atom("keyword", (node.arg,), node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes)):
            text = node.value if isinstance(node.value, str) else node.value.decode("latin-1")
            found.append(Atom("attribute" if node in inner else "string", (text,), node))
    return found


def _members(unit: Unit) -> set[ast.AST]:
    """The nodes that give a class or the module a name."""
    found: set[ast.AST] = {unit.node}
    for node in unit.nodes:
        for child in node.body if isinstance(node, (ast.ClassDef, ast.Module)) else ():
            found.add(child)
            if isinstance(child, (ast.Assign, ast.AnnAssign)):
                found.update(child.targets if isinstance(child, ast.Assign) else [child.target])
    return found


class Names:
    def __init__(self, draft: Draft, homes: list[TestFile], signatures: Signatures, wording: Wording) -> None:
        """homes are the patch's files in which the baseline file's units now live."""
        self.draft, self.source, self.homes, self.signatures = draft, draft.source, homes, signatures
        self.wording = wording
        self.offered = sorted({path for home in homes for path in home.scope.paths})
        self.theirs = {unit: atoms(unit) for home in homes for unit in home.units.values()}
        self.ours = {unit: atoms(unit) for unit in draft.file.units.values()}
        had = Counter(a[:2] for found in self.ours.values() for a in found)
        self.gained = list(Counter(a[:2] for found in self.theirs.values() for a in found) - had)
        self.rebound: dict[Import, Path] = {}
        self._heirs: dict[Path, Path | None] = {}

    def heir(self, path: Path) -> Path | None:
        """The name by which the patch's tests reach what a name stood for, if that went or only forwards."""
        if path not in self._heirs:
            source, was = self.source, self.source.old.resolve(path)
            broken = source.is_broken(path)
            offered = self.offered if broken or was in source.before else []
            heirs = [p for p in offered if p != path and source.becomes(was, source.new.resolve(p))]
            heirs = [p for p in heirs if not self._is_disguised(p) and (broken or source.new.resolve(p) != was)]
            # A package must still export the heir, even if the tests now take it from elsewhere.
            heirs += [path[:-1] + p[-n:] for p in heirs for n in (1, 2) if broken]
            found = [p for p in heirs if source.follows(path, p)]
            self._heirs[path] = max(found, key=lambda p: (p in offered, p[:-1] == path[:-1], -len(p)), default=None)
        return self._heirs[path]

    def _is_disguised(self, path: Path) -> bool:
        """Whether the tests import one new definition under the name of another."""
        aliases = {i.local for home in self.homes for i in home.scope.imports if i.loads == path} - {path[-1]}
        return any(d.qualname == (alias,) for alias in aliases for d in self.source.fresh_named.get(alias, ()))

    def follow_imports(self, unit: Unit, counterpart: Unit | None) -> None:
        draft = self.draft
        theirs = [home.units[()] for home in self.homes] + [counterpart] * bool(counterpart)
        still = {item.loads for other in theirs if other for item in other.imports}
        for item in unit.imports:
            if item.loads in still:
                continue
            heir = self.heir(item.loads)
            if not heir and not self.source.is_broken(item.loads):
                continue
            # Left in, a name that is gone would fail the tests that never use it.
            if item.alias:
                draft.dropped.add(item.alias)
            if item.path != item.loads:
                if self.source.new.resolve(item.path):
                    draft.insert(item, f"import {item.local}")
                if heir:
                    draft.insert(item, f"__import__({'.'.join(heir)!r})")
            elif heir and item.local == "*":
                draft.insert(item, f"from {'.'.join(heir)} import *")
            elif heir:
                draft.rebind(item, heir)
                self.rebound[item] = heir
            draft.accept(unit, "import")

    def follow(self, unit: Unit, counterpart: Unit | None) -> None:
        ours, theirs = self.ours[unit], self.theirs[counterpart] if counterpart else []
        before, after = [a[:2] for a in ours], [a[:2] for a in theirs]
        if before != after:
            lost, gained = Counter(before) - Counter(after), list(Counter(after) - Counter(before))
            for atom in _changed(ours, before, after):
                if atom[:2] in lost and atom.node not in self.draft.replaced:
                    # A test that was dropped or cut up follows the rest of its file.
                    self._follow(unit, atom, gained + self.gained)
        self._mark_stale(unit, counterpart)

    def _follow(self, unit: Unit, atom: Atom, gained: list[tuple[str, Path]]) -> None:
        node = atom.node
        if atom.kind == "target":
            offered = [
                v if kind == "target" else tuple(v[0].split(".")) for kind, v in gained if kind in ("target", "string")
            ]
            new = next((p for p in offered if len(p) > 1 and self.source.follows_target(atom.value, p)), None)
            if new:
                self._put_target(node, atom.value, new)
                self.draft.accept(unit, "mock_target")
            elif not isinstance(node, ast.Call):
                self._follow_reference(unit, node, atom.value)
        elif atom.kind == "reference":
            self._follow_reference(unit, node, atom.value)
            if node not in self.draft.replaced:
                self._follow_lookup(unit, node, atom.value)
        elif atom.kind == "string":
            self._follow_string(unit, atom, gained)
        elif not self._is_known(node):
            old = atom.value[0]
            for kind, (name, *_) in gained:
                if kind == atom.kind and self._is_renamed(kind, old, name):
                    self._put_name(atom, name)
                    self.draft.accept(unit, "name")
                    break

    def _is_known(self, node: ast.AST) -> bool:
        """Whether an attribute is part of a reference that resolves, and so is followed as one."""
        path = self.draft.scope.path(node)
        return bool(path and self.source.old.resolve(path))

    def _is_renamed(self, kind: str, old: str, new: str) -> bool:
        if not new.isidentifier() or RESERVED.match(new) and not RESERVED.match(old):
            return False
        return self.source.renamed(old, new) or kind == "keyword" and (old, new) in self.signatures.renamed

    def _put_name(self, atom: Atom, new: str) -> None:
        draft, node, old = self.draft, atom.node, atom.value[0]
        draft.spellings[node] = [(old, new)]
        if atom.kind == "global":
            # The source may look the name up here, while the other tests still use the old one.
            if new not in draft.scope.top and not new.lower().startswith("test"):
                draft.appended.append(f"{new} = {old}")
        elif isinstance(node, ast.Attribute):
            draft.replaced[node] = ast.Attribute(node.value, new, node.ctx)
        elif isinstance(node, ast.Name):
            draft.replaced[node] = ast.Name(new, node.ctx)
        elif isinstance(node, ast.Constant):
            draft.replaced[node] = ast.Constant(new)
        else:
            draft.renamed[node] = new

    def _put_target(self, node: ast.AST, old: Path, new: Path) -> None:
        draft = self.draft
        if isinstance(node, ast.Call):
            if old[:-1] != new[:-1]:
                draft.replaced[node.args[0]] = draft.reference(new[:-1], draft.scope.anchor(node.args[0]))
            draft.replaced[node.args[1]] = ast.Constant(new[-1])
        else:
            draft.replaced[node] = draft.reference(new, draft.scope.anchor(node))

    def _follow_reference(self, unit: Unit, node: ast.AST, path: Path) -> None:
        """Replaces the longest part of a.b.c that has an heir."""
        draft = self.draft
        while isinstance(node, ast.Attribute):
            if heir := self.heir(path):
                if heir[:-1] == path[:-1]:
                    draft.replaced[node] = ast.Attribute(node.value, heir[-1], node.ctx)
                else:
                    draft.replaced[node] = draft.reference(heir, draft.scope.anchor(node))
                draft.spellings[node] = [(path[-1], heir[-1])]
                draft.accept(unit, "name")
                return
            node, path = node.value, path[:-1]

    def _follow_lookup(self, unit: Unit, node: ast.AST, path: Path) -> None:
        """Follows getattr(module, name) where all the names that the file spells went to one new owner."""
        source, draft = self.source, self.draft
        was = source.old.resolve(path)
        calls = (n for n in unit.nodes if isinstance(n, ast.Call) and last_name(n.func) == "getattr")
        if not isinstance(was, Def) or not any(c.args[:1] == [node] and not string(c.args[-1]) for c in calls):
            return
        spelled = {a.value[0] for found in self.ours.values() for a in found if a.kind == "string"}
        members = [member for name, member in was.members.items() if name in spelled]
        for owner in self.offered if members else ():
            heirs = [source.new.resolve((*owner, member.name)) for member in members]
            if all(a != b and source.becomes(a, b) for a, b in zip(members, heirs)):
                new = draft.reference(owner, draft.scope.anchor(node))
                callee = signature(heirs[0], source.new) if isinstance(heirs[0], Def) else None
                draft.replaced[node] = ast.Call(new, [], []) if callee and callee.receiver else new
                draft.accept(unit, "name")
                return

    def _follow_string(self, unit: Unit, atom: Atom, gained: list[tuple[str, Path]]) -> None:
        old = atom.value[0]
        for kind, value in gained:
            new = ".".join(value)
            if kind in ("string", "target") and follows_text(self.source, old, new):
                if not self.wording.allows(unit.file.path, unit.qualname, [(old, new)], self._looks_up_names):
                    return
                is_bytes = string(atom.node) is None
                self.draft.replaced[atom.node] = ast.Constant(new.encode("latin-1", "replace") if is_bytes else new)
                self.draft.spellings[atom.node] = list(zip(NAME.findall(old), NAME.findall(new)))
                self.draft.accept(unit, "string")
                return

    @cached_property
    def _looks_up_names(self) -> bool:
        """Whether the file passes a variable where an attribute's name goes, as in getattr(module, name)."""
        calls = (n for unit in self.ours for n in unit.nodes if isinstance(n, ast.Call) and len(n.args) > 1)
        return any(last_name(c.func) in BY_NAME and isinstance(c.args[1], ast.Name) for c in calls)

    def _mark_stale(self, unit: Unit, counterpart: Unit | None) -> None:
        """Makes a test fail where the patch changed an import but left a use of the old name."""
        draft = self.draft
        free = counterpart.file.scope.free if counterpart else set()
        stale = {last_name(node) for node in counterpart.nodes if node in free} if counterpart else set()
        for node in unit.nodes:
            item = draft.scope.anchor(node) if isinstance(node, ast.Name) else None
            if not item or item not in self.rebound or node in draft.replaced:
                continue
            if item.local in stale:
                draft.replaced[node] = ast.Name(f"{item.local}_was_not_updated", ast.Load())
                draft.stale.add(node)
            else:
                draft.rebound[node] = self.rebound[item]
                draft.spellings[node] = [(item.loads[-1], self.rebound[item][-1])]


def _changed(ours: list[Atom], before: list[tuple[str, Path]], after: list[tuple[str, Path]]) -> Iterator[Atom]:
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(after) > 2000)
    for tag, start, end, _, _ in matcher.get_opcodes():
        if tag != "equal":
            yield from ours[start:end]
