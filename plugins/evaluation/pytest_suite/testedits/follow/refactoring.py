"""What the patch did to the source. Only this can justify an edit to a test."""

from __future__ import annotations

import ast
import posixpath
from collections import Counter
from functools import cached_property

from .project import Def, Project, Target
from .scope import Scope
from .syntax import DEFINITIONS, Path, is_prose, last_name, likeness, mentions, strings, walk

# Candidates whose scores are this close are equally good heirs.
TIE = 0.03
# Among more candidates than this, an heir must be tied to its forerunner by a name.
MAX_POOL = 1000


class Refactoring:
    def __init__(self, old: Project, new: Project, files: list[str]) -> None:
        self.old, self.new = old, new
        self.old_modules = [m for file in files if (m := old.module(file))]
        self.new_modules = [m for file in files if (m := new.module(file))]
        self.before = {d: d for m in self.old_modules for d in (m, *m.descendants())}
        self.after = {d: d for m in self.new_modules for d in (m, *m.descendants())}
        self.named: dict[str, list[Def]] = {}
        for d in self.before:
            self.named.setdefault(d.name, []).append(d)
        self.fresh = [d for d in self.after if d not in self.before]
        self._heirs: dict[tuple[Def, Def | None], list[Def]] = {}
        self._moved: dict[str, list[tuple[Def, Def]]] = {}

    def is_fresh(self, d: Def) -> bool:
        return d in self.after and d not in self.before

    def is_broken(self, path: Path) -> bool:
        return self.old.resolve(path) is not None and self.new.resolve(path) is None

    def heirs(self, gone: Def, proposed: Def | None = None) -> list[Def]:
        """What a definition became, if it went or only forwards. proposed may be in an untouched file."""
        if proposed in self.after:
            proposed = None
        if (gone, proposed) not in self._heirs:
            self._heirs[gone, proposed] = self._rank(gone, proposed) if gone in self.before else []
        return self._heirs[gone, proposed]

    def _rank(self, gone: Def, proposed: Def | None) -> list[Def]:
        pool = [d for d in (*self.touched, proposed) if d and d.kind == gone.kind and d != gone]
        votes = self.votes.get(gone.name, set())
        if len(pool) > MAX_POOL:
            stem = posixpath.basename(gone.file)
            pool = [d for d in pool if d.name == gone.name or d.name in votes or d.file.endswith(stem)]
        if remnant := self.after.get(gone):
            pool = [d for d in pool if self._forwards(gone, remnant, d)]
            votes = {d.name for d in pool}
        scores = {d: score for d in pool if (score := self._score(gone, d, d.name in votes))}
        # A helper that was cut out of the heir is not the heir, or tests could go round the rest.
        helpers = {name for d in scores if self.is_fresh(d) for name in d.mentions - {d.name}}
        scores = {d: s for d, s in scores.items() if d.name in votes or d.name == gone.name or d.name not in helpers}
        # Nor is a copy that the source does not use.
        copies = Counter(d.name for d in scores if len(d.qualname) == 1)
        for d in scores:
            if len(d.qualname) == 1 and copies[d.name] > 1 and self._is_used(d):
                scores[d] += 1
        best = max(scores.values(), default=0)
        return [d for d, score in scores.items() if score >= best - TIE]

    def _forwards(self, gone: Def, remnant: Def, to: Def) -> bool:
        """Whether all that is left in a definition's place is an alias or a thin wrapper."""
        if to.name not in remnant.mentions or to.name in gone.mentions or not self.is_fresh(to):
            return False
        return likeness(gone.bag, to.bag) > max(likeness(gone.bag, remnant.bag), 0.6)

    def _score(self, gone: Def, d: Def, voted: bool) -> float:
        fresh, same_name = self.is_fresh(d), d.name == gone.name
        beside = (d.file, d.qualname[:-1]) == (gone.file, gone.qualname[:-1])
        alike = likeness(gone.bag, d.bag)
        if fresh:
            helpers = [h for name in d.mentions - {d.name} for h in self.fresh_named.get(name, ()) if h.kind == d.kind]
            alike = max(alike, likeness(gone.bag, sum((h.bag for h in helpers), d.bag)))
            fits = voted or same_name or alike >= 0.5 or (beside and self._is_sole(gone, d))
        elif gone.kind == "value":
            fits = (voted or same_name) and alike == 1
        else:
            fits = alike >= (0.4 if voted else 0.6 if same_name or d in self.after else 0.9)
        name_weight = 1 if len(gone.qualname) == 1 else 0.5
        return fits * (0.01 + alike + 2 * voted + name_weight * same_name + 0.3 * fresh + 0.2 * beside)

    def _is_sole(self, gone: Def, d: Def) -> bool:
        def peers(defs: list[Def]) -> list[Def]:
            return [p for p in defs if (p.file, p.qualname[:-1], p.kind) == (d.file, d.qualname[:-1], d.kind)]

        return peers(self.fresh) == [d] and peers([g for g in self.before if g not in self.after]) == [gone]

    def _is_used(self, d: Def) -> bool:
        if d.name in self.after.get(Def(d.file, (), "module", d.node), d).mentions:
            return True
        return any(self.new.resolve(path) == d for path in self._source_paths.get(d.name, ()))

    @cached_property
    def _source_paths(self) -> dict[str, set[Path]]:
        """The dotted names in the changed source, by their last part."""
        found: dict[str, set[Path]] = {}
        for m in self.new_modules:
            for path in Scope(m.file, m.node, self.new).paths if isinstance(m.node, ast.Module) else ():
                found.setdefault(path[-1], set()).add(path)
        return found

    @cached_property
    def fresh_named(self) -> dict[str, list[Def]]:
        found: dict[str, list[Def]] = {}
        for d in self.fresh:
            found.setdefault(d.name, []).append(d)
        return found

    @cached_property
    def touched(self) -> list[Def]:
        """The new definitions, and the old ones that changed."""
        return [d for d in self.after if d.qualname and (d not in self.before or self.before[d].bag != d.bag)]

    @cached_property
    def votes(self) -> dict[str, set[str]]:
        """For each name that some code stopped using, the names that this code took up."""

        def used(d: Def) -> set[str]:
            if d.kind == "function":
                return d.mentions
            return mentions(walk([d.node], lambda node: isinstance(node, DEFINITIONS) or is_prose(node)))

        found: dict[str, set[str]] = {}
        for d in (*self.new_modules, *self.touched):
            if d in self.before:
                had, has = used(self.before[d]), used(d)
                for name in had - has:
                    found.setdefault(name, set()).update(has - had)
        return found

    def becomes(self, old: Target | None, new: Target | None) -> bool:
        if old is None or new is None or old == new:
            return old is not None and old == new
        if not isinstance(old, Def) or not isinstance(new, Def) or old.kind != new.kind:
            return False
        if old.kind == "module":
            return self._module_becomes(old, new)
        return new in self.heirs(old, new)

    def _module_becomes(self, old: Def, new: Def) -> bool:
        remnant = self.after.get(old)
        if old not in self.before or (remnant and any(d.kind != "value" for d in remnant.members.values())):
            return False
        if any(heir.file == new.file for _, heir in self.moved(old.file)):
            return True
        if remnant or not self.is_fresh(new):
            return False
        if old.file.endswith("/__init__.py"):
            source, target = posixpath.dirname(old.file) + "/", posixpath.dirname(new.file) + "/"
            inside = [m.file for m in self.old_modules if m.file.startswith(source)]
            if any(heir.file.startswith(target) for file in inside for _, heir in self.moved(file)):
                return True
        return not old.members and likeness(old.bag, new.bag) >= 0.8

    def moved(self, file: str) -> list[tuple[Def, Def]]:
        """The functions, classes and values that left a file, each with its heir."""
        if file not in self._moved:
            module = self.old.module(file)
            defs = module.descendants() if module else ()
            self._moved[file] = [(d, h) for d in defs for h in self.heirs(d) if h.file != file]
        return self._moved[file]

    def renamed(self, old: str, new: str, modules: bool = False) -> bool:
        """Whether anything called old is now called new."""
        for d in self.named.get(old, ()) if old != new else ():
            if d.qualname and any(heir.name == new for heir in self.heirs(d)):
                return True
            if modules and not d.qualname and any(m.name == new and self.becomes(d, m) for m in self.new_modules):
                return True
        return False

    def changes_owner(self, old: Def, new: Def) -> bool:
        """Whether a member left its class, or a function joined one."""
        if len(old.qualname) < 2 or len(new.qualname) < 2:
            return len(old.qualname) != len(new.qualname)
        was, now = (Def(d.file, d.qualname[:-1], "class", d.node) for d in (old, new))
        return was != now and not self.becomes(self.before.get(was), self.after.get(now))

    def follows(self, old: Path, new: Path) -> bool:
        """Whether new is the way to reach what old reached."""
        was, now = self.old.resolve(old), self.new.resolve(new)
        if not self.becomes(was, now):
            return False
        owner = self.old.resolve(old[:-1])
        if isinstance(owner, Def) and owner.kind == "class" and isinstance(was, Def) and isinstance(now, Def):
            # Two classes may inherit one method, and it is not the same on both.
            return self.becomes(owner, self.new.resolve(new[:-1])) or self.changes_owner(was, now)
        # A package that stops exporting a name breaks its users, wherever the name can still be had.
        package = self.old.file_of(old[:-1]) if len(old) > 1 else None
        if package and package.endswith("/__init__.py") and self.new.file_of(old[:-1]) and not self.old.file_of(old):
            exported = any(self.old.file_of(source[:1]) for source in self.old.imports(package).get(old[-1], ()))
            return not exported or new[: len(old) - 1] == old[:-1] and self.new.module_length(new) == len(old) - 1
        return True

    def follows_target(self, old: Path, new: Path) -> bool:
        """The same for what a mock replaces, which is a name in the module that uses it."""
        if old == new:
            return False
        for rest in range(min(len(old), len(new))):
            if rest and old[-rest] != new[-rest]:
                break
            a, b = old[: len(old) - rest], new[: len(new) - rest]
            was, now = self.old.resolve(a), self.new.resolve(b)
            if was is not None and a != b and self.becomes(was, now):
                if self.follows(a, b) and (was != now or self.is_broken(a)) or self._user_moved(a, b):
                    return True
        return False

    def _user_moved(self, old: Path, new: Path) -> bool:
        """Whether code that used a name went to the other module."""
        size = self.old.module_length(old)
        source, target = self.old.file_of(old[:size]), self.new.file_of(new[: self.new.module_length(new)])
        if size == len(old) or not source:
            return False
        return any(heir.file == target and old[size] in d.mentions for d, heir in self.moved(source))

    @cached_property
    def lost_data(self) -> set[str]:
        """Strings that the source held as data, such as keys, and holds less often now."""

        def data(modules: list[Def]) -> Counter[str]:
            return Counter(text for m in modules for text in data_strings(m.node))

        return set(data(self.old_modules) - data(self.new_modules))


def data_strings(root: ast.AST) -> list[str]:
    """The strings in some code, but for docstrings and those that Python reads as names."""
    annotations = {getattr(node, field, None) for node in walk([root]) for field in ("annotation", "returns")}

    def is_no_data(node: ast.AST) -> bool:
        if node in annotations or is_prose(node):
            return True
        if isinstance(node, ast.Call):
            return last_name(node.func) in ("getattr", "hasattr", "setattr", "delattr", "TypeVar", "cast")
        return isinstance(node, ast.Assign) and last_name(node.targets[0]) in ("__all__", "__slots__")

    return strings(walk([root], is_no_data))
