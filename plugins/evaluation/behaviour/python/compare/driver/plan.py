"""Reads both versions of each target, and decides what to call and what the calls must reach."""

from __future__ import annotations

import ast
import copy
import os
from typing import Any

from .fields import own_fields
from .hook import FUNCTIONS, Entry, Hook, assignments, definitions
from .order import misordered, swapped
from .probes import Rewriter, caught, changed, is_idle, rewrite
from .shapes import header, resolve, shape, shapes
from .steer import Points
from .twins import dead, rebound, statements, twins

MAX_CALLERS, MAX_CALLER_DEPTH = 5, 3
# They change how a function is reached, and not what it does.
BINDERS = {"staticmethod", "classmethod", "abstractmethod", "override", "final"}
DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod, ast.RShift)
ROUNDERS = {"abs", "ceil", "divmod", "floor", "fmod", "round", "trunc"}


def parameters(node: Any) -> list[ast.arg]:
    a = node.args
    return list(filter(None, [*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg]))


def decorators(node: Any, words: dict[str, str]) -> list[list[str]]:
    """The names and constants of each, without the modules that qualify them."""
    found = []
    for decorator in node.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        name = ast.unparse(call.func).rpartition(".")[2]
        if name not in BINDERS:
            found.append([words.get(name, name), *map(ast.dump, [*call.args, *call.keywords])])
    return found


def is_public(place: dict[str, Any]) -> bool:
    parts = f"{place['module']}.{place['name']}".split(".")
    return not any(part.startswith("_") and not part.endswith("__") for part in parts)


def mentions(node: ast.AST, name: str) -> bool:
    return any(getattr(n, "id", None) == name or getattr(n, "attr", None) == name for n in ast.walk(node))


def rounds(statement: ast.stmt) -> bool:
    nodes = (node for part in header(statement) for node in ast.walk(part))
    return any(isinstance(n, DIVISIONS) or getattr(n, "id", getattr(n, "attr", "")) in ROUNDERS for n in nodes)


class Side:
    """One version of a target."""

    def __init__(self, version: dict[str, Any], variable: bool, root: str, hook: Hook) -> None:
        self.place, self.root, self.lines = version, root, version.get("lines", {})
        if variable:
            tree = hook.tree(os.path.join(root, version["path"]))
            self.lines = {version["path"]: [s.lineno for s in assignments(tree, version["name"])]}
        self.trees = {path: hook.tree(os.path.join(root, path)) for path in [version["path"], *self.lines]}
        self.changed = {path: list(changed(self.trees[path], lines)) for path, lines in self.lines.items()}
        self.statements = [s for found in self.changed.values() for s in found]
        self.functions = [
            (path, name, node)
            for path, tree in self.trees.items()
            for name, node in definitions(tree)
            if any(node.lineno <= line <= node.end_lineno for line in self.lines.get(path, []))
            or (path, node.lineno) == (version["path"], version["line"])
        ]
        self.nodes = [node for _, _, node in self.functions]
        self.node = next(
            (node for path, _, node in self.functions if (path, node.lineno) == (version["path"], version["line"])),
            None,
        )

    def resolve(self, kept: set[str]) -> None:
        for path, name, node in self.functions:
            if not any(path == outer[0] and name.startswith(outer[1] + ".") for outer in self.functions):
                resolve(node, self.trees[path], kept)

    def names(self) -> set[str]:
        return {n.id for node in self.nodes for n in ast.walk(node) if isinstance(n, ast.Name)}

    def decorators(self, words: dict[str, str]) -> set[str]:
        return {repr(found) for _, _, node in self.functions for found in decorators(node, words)}

    def rewriters(self, other: Side) -> dict[ast.stmt, Rewriter]:
        """One for each statement that calls must reach."""
        ours, theirs = self.nodes, other.nodes
        exempt, settled = dead(ours)
        known: set[str] = set()
        # If no statement has new text, they moved or their names mean other things. Each must be shown to matter.
        if not self.node or sorted(map(shape, self.statements)) != sorted(map(shape, other.statements)):
            words = other.place.get("words") or {}
            inside, conditions = twins(ours, theirs, self.statements, {*words, *words.values()})
            exempt, settled, known = exempt | inside, settled | conditions, shapes(other.statements)
            # Where only the place of a statement is new, its parts are not.
            texts = {shape(s) for s in statements(theirs)}
            kept = [s for s in self.statements if shape(s) in texts]
            known |= shapes(kept) - set(map(shape, kept))
        moved, catches = swapped(ours, theirs), caught(theirs)
        handlers = {h.body[0]: h for f in ours for h in ast.walk(f) if isinstance(h, ast.ExceptHandler)}
        return {
            s: Rewriter(path, set() if s in moved else known, s in settled, handlers.get(s), catches)
            for path, found in self.changed.items()
            for s in found
            if s not in exempt
        }

    def guides(self, other: Side) -> dict[ast.stmt, Rewriter]:
        """One for each statement that has the text of one which calls must reach in the other version."""
        wanted = {shape(s) for s in other.statements}
        return {
            s: Rewriter(path, shapes([s]), False, None, set())
            for path, _, node in self.functions
            for s in ast.walk(node)
            if isinstance(s, ast.stmt) and not is_idle(s) and s not in self.statements and shape(s) in wanted
        }


class Plan:
    def __init__(self, task: dict[str, Any], hook: Hook) -> None:
        self.hook, self.modules = hook, task["modules"] or {}
        self.targets = task["targets"] or []
        others = Hook()
        self.sides = [
            (Side(t["here"], t["variable"], hook.root, hook), Side(t["there"], t["variable"], t["root"], others))
            for t in self.targets
        ]
        kept = {name for here, there in self.sides for name in here.names() & there.names()}
        for side in (side for pair in self.sides for side in pair):
            side.resolve(kept)
        self.goals: list[dict[str, Any]] = []
        # By entry: the changed statements of a variable, and the code in which to look for constants and uses.
        self.statements: dict[str, list[ast.stmt]] = {}
        self.code: dict[str, list[ast.AST]] = {}
        self.points = Points()
        # The ways to round agree on all but negative numbers.
        self.rounds = any(rounds(s) for pair in self.sides for side in pair for s in side.statements)
        self.fields: list[str] = (task["fields"] or []) if task["entries"] else own_fields(self.sides)
        entries = task["entries"] or self.choose_entries()
        hook.entries = [Entry(fields, hook) for fields in entries]
        self.place_probes(exploring=not task["entries"])

    def choose_entries(self) -> list[dict[str, Any]]:
        """The targets, the functions inside them, and the callers of those that cannot be judged alone."""
        entries: dict[str, dict[str, Any]] = {}

        def add(place: dict[str, Any], node: Any, served: int, code: list[ast.AST], **fields: Any) -> None:
            key = f"{place['path']}:{place['name']}:{place['line']}"
            names = [p.arg for p in parameters(node)] if node else []
            entry = {"key": key, "places": [place], "parameters": names, "variable": not node, "decorated": False}
            entries.setdefault(key, {**entry, "target": -1, "serves": [], **fields})["serves"].append(served)
            self.code.setdefault(key, [copy.deepcopy(node)] if node else []).extend(code)

        nearby = [
            copy.deepcopy([*here.statements, *there.statements, *(f[2] for f in here.functions + there.functions)])
            for here, there in self.sides
        ]
        for n, (target, (here, there)) in enumerate(zip(self.targets, self.sides)):
            if target["variable"] or here.node and there.node:
                words = there.place.get("words") or {}
                differ = not target["variable"] and decorators(here.node, words) != decorators(there.node, {})
                node = None if target["variable"] else here.node
                add(here.place, node, n, nearby[n], target=n, public=target["public"], decorated=differ)
        for n, (target, (here, there)) in enumerate(zip(self.targets, self.sides)):
            for path, name, node in here.functions:
                if path == here.place["path"] and name.startswith(here.place["name"] + "."):
                    add({**here.place, "name": name, "line": 0, "parameters": {}}, node, n, nearby[n], public=False)
            alike = here.node and there.node and len(parameters(here.node)) == len(parameters(there.node))
            for place, node in [] if target["public"] and (alike or target["variable"]) else self.callers(here.place):
                known = [t["here"] for t in self.targets if all(t["here"][k] == place[k] for k in ("path", "name"))]
                add(known[0] if known else place, node, n, nearby[n], public=is_public(place))
        return list(entries.values())

    def callers(self, of: dict[str, Any]) -> list[tuple[dict[str, Any], Any]]:
        """The nearest public functions that may lead to a definition, by name."""
        functions = [
            ({"path": path, "module": self.modules[path], "name": name, "line": 0}, node)
            for path in sorted(self.modules, key=lambda path: (path != of["path"], path))
            for name, node in definitions(self.hook.tree(path))
            if (path, name) != (of["path"], of["name"])
        ]
        inner = {n for _, node in functions for n in ast.walk(node) if n is not node and isinstance(n, FUNCTIONS)}
        found, names = [], {of["name"].removesuffix(".__init__").rpartition(".")[2]}
        for _ in range(MAX_CALLER_DEPTH):
            users = [f for f in functions if f[1] not in inner and any(mentions(f[1], name) for name in names)]
            functions = [f for f in functions if f not in users]
            found += [f for f in users if is_public(f[0])]
            names = {node.name for place, node in users if not is_public(place)}
        return found[:MAX_CALLERS]

    def place_probes(self, exploring: bool) -> None:
        for n, (here, there) in enumerate(self.sides):
            self.points.add(here.nodes, there.nodes, rebound(here.nodes) | rebound(there.nodes))
            for statement in misordered(here.nodes, there.nodes):
                # No call meets this goal.
                path = next(path for path, _, node in here.functions if statement in ast.walk(node))
                self.goals.append({"id": "order", "target": n, "mutant": False, "path": path, "line": statement.lineno})
        # The search cannot run the patched code, but it can look for calls of that code's twin.
        chosen = [{**(here.guides(there) if exploring else {}), **here.rewriters(there)} for here, there in self.sides]
        rewriters = {s: rewriter for found in chosen for s, rewriter in found.items()}
        functions = [f for here, _ in self.sides for _, _, f in here.functions]
        inside = {n for f in functions for n in ast.walk(f)}
        closures = {n for f in functions for _, inner in definitions(f) for n in ast.walk(inner)}
        wanted = [
            [s for s in found if (s in inside) != target["variable"]] for target, found in zip(self.targets, chosen)
        ]
        rewriters = {s: rewriters[s] for found in wanted for s in found}
        done = {s: made for tree in self.hook.trees.values() for s, made in rewrite(tree, rewriters).items()}
        for tree in self.hook.trees.values():
            self.points.rewrite(tree)
        for n, ours in enumerate(wanted):
            self.goals += [{**goal, "target": n, "closure": s in closures} for s in ours for goal in done[s][1]]
        for n, (here, there) in enumerate(self.sides):
            # What a decorator does may show only in other calls, so no call meets this goal.
            if here.decorators(there.place.get("words") or {}) != there.decorators({}):
                self.goals.append({"id": "decorators", "target": n, "mutant": False})
        for entry in self.hook.entries:
            if entry.fields["variable"] and self.targets:
                ordered = sorted(wanted[entry.fields["target"]], key=lambda s: s.lineno)
                self.statements[entry.key] = [new for s in ordered for new in done[s][0]]
