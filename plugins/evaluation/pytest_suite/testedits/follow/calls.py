"""Follows calls whose callee has a new signature."""

from __future__ import annotations

import ast

from .draft import Draft
from .project import Def
from .rebuild import Rebuild, Unfit
from .signatures import Change, Signatures
from .sites import Site, sites
from .syntax import chain, last_name, likeness, mentions, walk
from .units import TestFile, Unit


class Calls:
    def __init__(self, draft: Draft, homes: list[TestFile], signatures: Signatures) -> None:
        self.draft, self.source, self.signatures = draft, draft.source, signatures
        self.theirs = {unit: list(sites(unit)) for home in homes for unit in home.units.values()}
        self.mentioned = mentions(ast.walk(draft.file.parsed.tree))
        self.mentioned |= {name.rsplit(".", 1)[-1] for name in self.mentioned}
        self.used: set[ast.Call] = set()

    def follow(self, unit: Unit, counterpart: Unit | None) -> None:
        near = self.theirs[counterpart] if counterpart else []
        for site in sites(unit):
            if chain(site.callee)[0] in self.draft.stale:
                continue
            target = site.target()
            if site.is_record and not target:
                changes = [c for c in self.signatures.all if c.old.owner.name in self.mentioned]
            else:
                named = self.signatures.changes(target.name if target else last_name(site.callee))
                changes = [c for c in named if site.may_call(c.old.owner)]
            if target and counterpart and self._follow_split(site, target, counterpart):
                continue
            if not changes or site.node in self.draft.replaced:
                continue
            if same := next((s for s in near if s.node not in self.used and self._is_same(site, s)), None):
                self.used.add(same.node)
            elif not self._follow(site, changes, near) and not site.is_record:
                self._follow(site, changes, [s for found in self.theirs.values() for s in found])

    def _is_same(self, ours: Site, theirs: Site) -> bool:
        paths = [s.unit.file.scope.path(s.callee) for s in (ours, theirs)]
        return paths[0] == paths[1] and ast.dump(ours.node) == ast.dump(theirs.node)

    def _follow(self, site: Site, changes: list[Change], offered: list[Site]) -> bool:
        ours = {ast.dump(n) for n in walk([site.node]) if isinstance(n, ast.expr)}

        def closeness(other: Site) -> tuple[bool, int]:
            return other.node not in self.used, len(ours & {ast.dump(n) for n in walk([other.node])})

        def fits(other: Site, change: Change) -> bool:
            if site.is_record and not site.target():
                return other.is_record and ast.dump(other.callee) == ast.dump(site.callee)
            return other.may_call(change.new.owner)

        pairs = [(other, change) for other in offered for change in changes if fits(other, change)]
        for other, change in sorted(pairs, key=lambda pair: closeness(pair[0]), reverse=True):
            rebuild = Rebuild(self.draft, self.signatures, site, other, change)
            try:
                call = rebuild.call()
            except Unfit:
                continue
            self.used.add(other.node)
            self.draft.theirs.update(rebuild.inlined)
            if ast.dump(call) != ast.dump(site.node):
                self.draft.replaced[site.node] = call
                self.draft.accept(site.unit, "arguments")
            return True
        return False

    def _follow_split(self, site: Site, gone: Def, counterpart: Unit) -> bool:
        """Follows a function that returned a tuple, and became one function for each part."""
        if site.offset or gone.kind != "function" or gone not in self.source.before or gone in self.source.after:
            return False
        parts: dict[ast.AST, Def] = {}
        for other in self.theirs[counterpart]:
            part = other.target()
            if part and not other.offset and self.source.is_fresh(part) and likeness(part.bag, gone.bag) >= 0.5:
                parts[other.node] = part
        assigns = [n for n in counterpart.nodes if isinstance(n, ast.Assign) and n.value in parts]
        assigned = {ast.unparse(n.targets[0]): n for n in reversed(assigns)}
        shapes = [n.elts for n in counterpart.nodes if isinstance(n, ast.Tuple)]
        joined: dict[ast.AST, ast.AST | None] = {}
        for node in site.unit.nodes:
            if isinstance(node, ast.Assign) and node.value is site.node and isinstance(node.targets[0], ast.Tuple):
                names = [ast.unparse(target) for target in node.targets[0].elts]
                if names and set(names) <= set(assigned):
                    shapes = [[assigned[name].value for name in names]]
                    joined = {assigned[name]: None for name in names}
                    joined[assigned[names[0]]] = ast.Assign(node.targets, ast.Tuple(shapes[0], ast.Load()))
        for shape in shapes:
            if len({parts.get(call) for call in shape} - {None}) == len(shape) > 1:
                scope, anchor = counterpart.file.scope, self.draft.scope.anchor(site.callee)
                paths = [scope.path(call.func) or () for call in shape if isinstance(call, ast.Call)]
                calls = [ast.Call(self.draft.reference(p, anchor), site.node.args, site.node.keywords) for p in paths]
                self.draft.replaced[site.node] = ast.Tuple(list(calls), ast.Load())
                self.draft.theirs.update(joined)
                self.draft.accept(site.unit, "arguments")
                return True
        return False
