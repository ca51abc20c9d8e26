"""Chooses the edits to try on a call."""

from __future__ import annotations

import ast
import dis
import inspect
import itertools
import random
from collections.abc import Iterator
from typing import Any

from .choices import choices, strays
from .describe import is_plain, scrub
from .effects import Effects
from .kinds import ANYTHING, NUMBERS, TABLE, TEXTS, built, classes, declared, used_as
from .observe import Call, owner
from .plan import parameters
from .values import Neighbours, interleave, smaller

MAX_FIELDS, MAX_NEAR = 12, 60
# How sure it is that a caller could pass an input: a test did; it is of a kind that the parameter is seen, declared or
# used to take; its kind is a guess; it may be a state that no caller can bring about; contrive.py made it up.
RECORDED, PLAUSIBLE, GUESSED, INTERNAL, CONTRIVED = range(5)

# A path's new source text, and the doubt about it.
Edits = dict[str, tuple[str, int]]


def literal(source: str) -> list[Any]:
    """The value of a source text, if it is a literal."""
    try:
        return [ast.literal_eval(source)]
    except (ValueError, SyntaxError, TypeError):
        return []


def paths(code: list[ast.AST]) -> Iterator[str]:
    """The attributes and constant keys that the code reads."""
    called = {n.func for part in code for n in ast.walk(part) if isinstance(n, ast.Call)}
    for node in (n for part in code for n in ast.walk(part)):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("get", "pop") and node.args:
            node = ast.Subscript(node.func.value, node.args[0], ast.Load())  # type: ignore[attr-defined]
        root: ast.AST = node
        while isinstance(root, ast.Attribute) or isinstance(root, ast.Subscript) and type(root.slice) is ast.Constant:
            root = root.value
        if root is not node and node not in called and isinstance(root, ast.Name):
            yield ast.unparse(node)


def is_setting(holder: Any, name: str) -> bool:
    """Whether users choose an attribute's value: it has a default in the class, or is made with self.name = name."""
    if name.startswith("_"):
        return False
    for base in type(holder).__mro__:
        if (code := getattr(vars(base).get("__init__"), "__code__", None)) and name in code.co_varnames:
            # One instruction may name two variables.
            steps = [step.argval for step in dis.get_instructions(code)]
            names = [one for step in steps for one in (step if type(step) is tuple else [step])]
            return any(names[n : n + 3] == [name, code.co_varnames[0], name] for n in range(len(names)))
    return is_plain(getattr(type(holder), name, ...))


def is_portable(value: Any) -> bool:
    """Whether a value can be written down and given to another tree. A path into this one cannot."""
    return is_plain(value) and scrub(repr(value)) == repr(value)


def survey(call: Call, code: list[ast.AST], live: bool) -> dict[str, Any]:
    """Finds what can be edited, with examples for each, and the constants nearby. Only for use in a fork."""
    Effects().start()
    scope, slots = call.scope(), dict[str, list[tuple[str, int]]]()

    def examples(path: str, value: Any, stated: list[str], doubt: int) -> list[tuple[str, int]]:
        found = [(repr(value), doubt)] if is_portable(value) else []
        if not found and type(value) in (list, tuple):
            found = [(path + change, max(doubt, GUESSED)) for change in ("[:0]", "[:1]", "[1:]", " * 2", "[::-1]")]
        found += [(example, doubt) for example in stated]
        if issubclass(type(value), type) or set(ANYTHING) <= set(stated):
            found += [(example, INTERNAL) for example in classes(code, scope)]
        if not stated and type(value) in (list, dict, set) and not value:
            filled: dict[type, list[str]] = {list: [TEXTS, NUMBERS], dict: [TABLE], set: ["{'a'}", "{1}"]}
            found += [(example, max(doubt, GUESSED)) for example in filled[type(value)]]
        if not stated and (value is None or value is ...):
            used = used_as(path, code)
            found += [(example, doubt) for example in used]
            if not set(used) - {"None"}:
                found += [(example, max(doubt, GUESSED)) for example in ANYTHING]
        return found

    for p in parameters(code[0]):
        kind = call.signature.parameters[p.arg].kind
        value, stated = call.arguments.get(p.arg, call.defaults.get(p.arg, ...)), declared(p.annotation, scope)
        if kind is inspect.Parameter.VAR_POSITIONAL:
            stated = [f"({example},)" for example in stated or ([] if live and value else ANYTHING[:2])]
        elif kind is inspect.Parameter.VAR_KEYWORD:
            stated = ["{}"]
        elif p.arg in ("self", "cls") and isinstance(owner(call.entry), type):
            if not live:
                slots[p.arg] = [(e, PLAUSIBLE) for e in (["Self"] if p.arg == "cls" else built("Self", scope["Self"]))]
            continue
        slots[p.arg] = examples(p.arg, value, stated, PLAUSIBLE)
        if p.arg in call.defaults:
            default = call.defaults[p.arg]
            slots[p.arg] += [("", PLAUSIBLE), *([(repr(default), PLAUSIBLE)] if is_portable(default) else [])]
    for example, _ in [] if live else slots.get("self", []):
        try:
            scope["self"] = eval(example, scope)
            break
        except BaseException:
            continue
    fields: dict[str, list[tuple[str, int]]] = {}
    for path in dict.fromkeys(paths(code)):
        node: Any = ast.parse(path, mode="eval").body
        try:
            holder = eval(ast.unparse(node.value), scope)
            keyed = isinstance(node, ast.Subscript)
            value = holder.get(node.slice.value) if keyed else getattr(holder, node.attr)
        except BaseException:
            continue
        if len(fields) < MAX_FIELDS and not inspect.ismodule(holder) and not path.endswith("__"):
            given = path.replace("[", ".").partition(".")[0] in call.signature.parameters and "._" not in path
            doubt = PLAUSIBLE if given and (keyed or is_setting(holder, node.attr)) else INTERNAL
            fields[path] = examples(path, value, [], doubt) + [("None", INTERNAL)] * (path in tested(code))

    slots = {path: found for path, found in {**slots, **fields}.items() if found}
    # One argument is often looked for in another.
    plain = [value for value in {**call.defaults, **call.arguments}.values() if type(value) in (str, bytes, int)]
    keys = [key for value in call.arguments.values() if issubclass(type(value), dict) for key in dict.keys(value)]
    keys = [part for key in keys[:3] if type(key) is str for part in (key, key[:1])]
    written = constants([*code[1:], code[0]], call.function.__globals__)
    nearby = list(filter(is_portable, interleave(written, plain[:4], keys)))
    return {"slots": slots, "constants": nearby, "words": choices(code)}


def constants(code: list[ast.AST], module: dict[str, Any]) -> Iterator[Any]:
    for node in (n for part in code for n in ast.walk(part)):
        value: Any = node.value if isinstance(node, ast.Constant) else module.get(getattr(node, "id", ""))
        if is_plain(value):
            yield from value if type(value) in (list, tuple, set, dict) else [value]


def tested(code: list[ast.AST]) -> set[str]:
    """What the code checks for truth, or against None."""
    found: list[ast.AST] = []
    for node in (n for part in code for n in ast.walk(part)):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            found.append(node.left)
        elif isinstance(node, (ast.If, ast.IfExp, ast.While, ast.UnaryOp, ast.BoolOp)):
            found += getattr(node, "values", None) or [getattr(node, "test", None) or node.operand]  # type: ignore[union-attr]
    return {ast.unparse(node) for node in found if isinstance(node, (ast.Attribute, ast.Subscript))}


class Variations:
    """First each input alone, then several at once, starting from the calls that ran new lines."""

    def __init__(self, call: Call, surveyed: dict[str, Any], live: bool) -> None:
        self.slots: dict[str, list[tuple[str, int]]] = surveyed.get("slots", {})
        self.neighbours, self.random = Neighbours(surveyed.get("constants", [])), random.Random(0)
        self.words: dict[str, list[str]] = surveyed.get("words", {})
        signature = call.signature.parameters
        self.spread = {name for name, p in signature.items() if p.kind is p.VAR_POSITIONAL}
        optional = {*call.defaults, *(name for name, p in signature.items() if p.kind is p.VAR_KEYWORD)}
        self.required = [] if live else [name for name in signature if name not in optional and name in self.slots]
        self.choices = {path: self.around(path, examples) for path, examples in self.slots.items()}
        self.good: list[Edits] = []

    def around(self, path: str, examples: list[tuple[str, int]]) -> list[tuple[str, int]]:
        def near(source: str, doubt: int) -> Iterator[tuple[str, int]]:
            for value in literal(source):
                for other in self.neighbours.near(value, path in self.spread):
                    yield repr(other), INTERNAL if strays(path, other, value, self.words) else doubt

        found: dict[str, int] = {}
        for source, doubt in [*examples, *itertools.islice(interleave(*(near(*e) for e in examples)), MAX_NEAR)]:
            # Where the kind is a guess, an empty value may stand where only objects belong.
            empty = doubt == GUESSED and not all(literal(source))
            found.setdefault(source, INTERNAL if empty else doubt)
        return list(found.items())

    def starts(self) -> Iterator[Edits]:
        """Calls with only the required arguments."""
        examples = [self.slots[name] for name in self.required]
        for n in range(max(map(len, examples), default=1)):
            yield {name: found[n % len(found)] for name, found in zip(self.required, examples)}
        for _ in range(30 * (len(examples) > 1)):
            yield {name: self.random.choice(found) for name, found in zip(self.required, examples)}

    def singles(self) -> Iterator[Edits]:
        start = self.good[0] if self.good else {}
        return interleave(*([{**start, path: choice} for choice in found] for path, found in self.choices.items()))

    def mixed(self) -> Iterator[Edits]:
        while self.choices and self.good:
            edits = dict(self.random.choice(self.good))
            for path in self.random.choices(list(self.choices), k=self.random.randint(1, 3)):
                further = path in edits and self.random.random() < 0.5
                edits[path] = self.random.choice(self.around(path, [edits[path]]) if further else self.choices[path])
            yield edits


def shrunk(edits: dict[str, str], most: int) -> list[dict[str, str]]:
    """Smaller forms of some edits, the smallest first."""
    found, pending = {repr(edits): edits}, [edits]
    while pending and len(found) < most:
        last = pending.pop(0)
        for path, source in last.items():
            less = [{**last, path: repr(v)} for value in literal(source) for v in smaller(value)]
            for one in [{p: s for p, s in last.items() if p != path}, *less]:
                if repr(one) not in found:
                    found[repr(one)] = one
                    pending.append(one)
    return sorted(found.values(), key=lambda one: len(repr(one)))[:most]
