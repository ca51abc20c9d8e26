"""Makes one call, with some of its inputs edited, and says what it did. Only for use in a fork."""

from __future__ import annotations

import ast
import contextvars
import dis
import importlib
import inspect
import itertools
import os
import random
import re
import sys
import types
from collections.abc import AsyncGenerator, Callable, Iterator
from time import process_time
from typing import Any

from .describe import MAX_TEXT, brief, describe, is_plain, scrub
from .effects import Effects
from .hook import Entry

MAX_YIELDS = 50
# How many texts may describe a result, an argument and a global variable.
RESULT_ROOM, ARGUMENT_ROOM, GLOBAL_ROOM = 600, 250, 60
# What a decorator calls its parameter.
DECORATED = {"f", "fn", "fun", "func", "function", "method", "view", "wrapped"}
CODE = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)


class Unfit(Exception):
    """The edits cannot be made to this call."""


class Call:
    """A live call, or with no variables one that the edits must supply. Edits use the names of the older version."""

    def __init__(self, entry: Entry, function: Any, variables: dict[str, Any]) -> None:
        self.entry, self.function = entry, function
        self.result: Any = None
        self.signature = inspect.signature(function, follow_wrapped=False)
        renamed = entry.place.get("parameters") or {}
        self.own = {name: renamed.get(name, name) for name in entry.fields["parameters"]}
        self.own = {name: own for name, own in self.own.items() if own in self.signature.parameters}
        defaults = {name: p.default for name, p in self.signature.parameters.items() if p.default is not p.empty}
        given = {name: variables[name] for name in self.signature.parameters if name in variables}
        spread = any(p.kind is p.VAR_POSITIONAL and given.get(name) for name, p in self.signature.parameters.items())
        self.defaults = {name: defaults[own] for name, own in self.own.items() if own in defaults}
        # A value that is the default counts as left out, and so does that of a new parameter which has one.
        self.given = {
            name: value
            for name, value in given.items()
            if spread or name not in defaults or value is not defaults[name] and name in self.own.values()
        }
        self.arguments = {name: self.given[own] for name, own in self.own.items() if own in self.given}
        self.free = {name: variables[name] for name in function.__code__.co_freevars if name in variables}
        added = set(self.signature.parameters) - set(self.own.values()) - set(defaults)
        self.refitted = bool(added or set(entry.fields["parameters"]) - set(self.own) - {"self", "cls"})

    def inputs(self) -> dict[str, Any]:
        texts: dict[str, str] = {}
        for name, value in {**self.free, **self.arguments}.items():
            texts.update(describe(name, value, ARGUMENT_ROOM))
        return {"inputs": texts}

    def spell(self) -> dict[str, Any]:
        """The arguments but for the receiver, as a caller would write them, and whether they are all literals."""
        bound = inspect.BoundArguments(self.signature, self.given)
        receiver = next(iter(self.given), "") in ("self", "cls")
        named = [*(("", v) for v in bound.args[receiver:]), *((f"{k}=", v) for k, v in bound.kwargs.items())]
        texts = [name + (repr(value) if is_plain(value) else f"<{brief(value)}>") for name, value in named]
        return {"arguments": ", ".join(texts)[:MAX_TEXT], "plain": all(is_plain(value) for _, value in named)}

    def scope(self) -> dict[str, Any]:
        return {**self.function.__globals__, **self.free, **self.defaults, **self.arguments, "Self": owner(self.entry)}

    def edit(self, edits: dict[str, str], effects: Effects) -> None:
        """An edit assigns an expression to a parameter or a path. An empty one leaves the argument out."""

        def callback(result: Any = None) -> Callable[..., Any]:
            def call(*args: Any, **keywords: Any) -> Any:
                effects.called("the callback", args, keywords, sys._getframe(1))
                return result(*args) if callable(result) else result

            return call

        scope, words = {**self.scope(), "callback": callback}, self.entry.place.get("words") or {}
        for path, source in sorted(edits.items(), key=lambda edit: (not edit[0].isidentifier(), edit[0])):
            if not path.isidentifier():
                exec(re.sub(r"(?<=\.)\w+", lambda word: words.get(word[0], word[0]), path) + f" = {source}", scope)
            elif path not in self.own:
                if path not in ("self", "cls"):
                    raise Unfit
            elif source:
                self.given[self.own[path]] = self.arguments[path] = scope[path] = eval(source, scope)
            else:
                self.given.pop(self.own[path], None)
        self.given = {name: self.given[name] for name in self.signature.parameters if name in self.given}

    def state(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        for name, value in {**self.free, **self.defaults, **self.arguments}.items():
            texts.update(describe(name, value, ARGUMENT_ROOM))
        for name, value in list(self.function.__globals__.items()):
            if not name.startswith("__") and not issubclass(type(value), CODE):
                texts.update(describe(f"global .{name}", value, GLOBAL_ROOM))
        for variable, value in contextvars.copy_context().items():
            texts.update(describe(f"._context {variable.name}", value, ARGUMENT_ROOM))
        return texts

    def make(self) -> Any:
        function = self.function
        if self.entry.fields["decorated"]:
            function = inspect.getattr_static(owner(self.entry), self.entry.place["name"].rpartition(".")[2])
            function = getattr(function, "fget", None) or getattr(function, "__func__", function)
        bound = inspect.BoundArguments(self.signature, self.given)
        return function(*bound.args, **bound.kwargs)


def owner(entry: Entry) -> Any:
    """The class or the module that has an entry."""
    found = sys.modules.get(entry.place["module"])
    for name in entry.place["name"].split(".")[:-1]:
        found = getattr(found, name, None)
    return found


def imported(entry: Entry, statements: list[ast.stmt]) -> Call:
    """A call to which edits give every argument. For a variable, it also runs the changed statements again."""
    module = importlib.import_module(entry.place["module"])
    name = entry.place["name"].rpartition(".")[2]

    def read() -> Any:
        again = dict(vars(owner(entry)))
        exec(compile(ast.Module(statements, []), "", "exec"), dict(vars(module)), again)
        return types.SimpleNamespace(value=vars(owner(entry))[name], _again=again[name])

    return Call(entry, read if entry.fields["variable"] else entry.function, {})


def drive(result: Any, pause: Callable[[], None], items: list[Any]) -> Any:
    """Awaits a result, and takes the first items of one that is lazy."""

    async def take() -> None:
        async for item in result:
            items.append(item)
            if len(items) == MAX_YIELDS:
                break

    if type(result) is types.CoroutineType or issubclass(type(result), AsyncGenerator):
        asyncio = importlib.import_module("asyncio")
        asyncio._set_running_loop(None)
        result = asyncio.new_event_loop().run_until_complete(result if inspect.iscoroutine(result) else take())
    if type(result).__module__ in ("builtins", "itertools") and issubclass(type(result), Iterator):
        for item in itertools.islice(result, MAX_YIELDS):
            items.append(item)
            if len(items) == 1:
                pause()
        return Iterator
    return result


def decorate(result: Any) -> dict[str, str]:
    """If a result is a decorator, describes what it makes of a function, and what a call of that gives."""

    def sample(*args: Any, **keywords: Any) -> Any:
        return "sample", args, keywords

    code = result.__code__ if type(result) is types.FunctionType else None
    if not code or code.co_argcount != 1 or code.co_varnames[0] not in DECORATED:
        return {}
    texts: dict[str, str] = {}
    try:
        decorated = result(sample)
        texts.update(describe("._decorates a function as", decorated, RESULT_ROOM))
        texts.update(describe("._decorated function returns", drive(decorated(1), lambda: None, []), RESULT_ROOM))
    except BaseException as error:
        texts["._decorating raises"] = type(error).__name__
    return texts


def is_deliberate(error: BaseException) -> bool:
    """Whether a raise statement made an exception, which for a misfit type must be in the project."""
    if isinstance(error, SystemExit):
        return True
    trace: Any = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    code = trace.tb_frame.f_code
    asserted = isinstance(error, AssertionError) and "AssertionError" not in code.co_names
    if dis.opname[code.co_code[trace.tb_lasti]] != "RAISE_VARARGS" or asserted:
        return False
    return code.co_filename.startswith(os.getcwd()) or not isinstance(error, (TypeError, AttributeError))


def observe(call: Call, edits: dict[str, str], begin: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """Gives texts by path as "seen". The absence of one that is "firm" from another observation is a difference."""
    random.seed(os.environ.get("PYTHONHASHSEED"))
    effects, items = Effects(), list[Any]()
    effects.start()
    ran: set[types.CodeType] = set()
    sys.setprofile(lambda frame, *_: ran.add(frame.f_code))
    try:
        call.edit(edits, effects)
    except BaseException:
        return {"ended": "could not be given its inputs"}
    finally:
        sys.setprofile(None)
    spelled, before, seen, firm = call.spell(), call.state(), dict[str, str](), list[str]()
    if call.function.__code__ in ran:
        # The function has helped to make its own inputs, as __init__ does, so a second call may change nothing.
        before = {path: text for path, text in before.items() if not path.startswith(("self.", "self["))}

    def note_changes(when: str) -> None:
        now = call.state()
        gone = {path: "gone" for path in before if path not in now and path.rpartition(".")[0] in call.arguments}
        for path, text in {**gone, **now}.items():
            if before.get(path) != text:
                seen[f"{when} {path}"] = text
                firm.extend([f"{when} {path}"] * (path in before))

    begin()
    start, accident, said, result = process_time(), "", "", None
    try:
        result = call.result = drive(call.make(), lambda: note_changes("._pauses with"), items)
        sys.settrace(None)
        seen["outcome"] = "yields" if result is Iterator else "returns"
        seen.update(describe("result", items if result is Iterator or items else result, RESULT_ROOM))
    except BaseException as error:
        sys.settrace(None)
        seen["outcome"] = f"raises {type(error).__name__}"
        seen.update(describe("._yielded", items, RESULT_ROOM))
        said = scrub(repr(str(error)))
        if is_deliberate(error):
            seen["message"] = said
            seen.update(describe("._error", error, GLOBAL_ROOM))
            seen["._cause"] = type(error.__cause__).__name__
        else:
            accident = type(error).__name__
    seconds = process_time() - start
    note_changes("leaves")
    outward, certain = effects.seen()
    # The sample is a guess, so all that comes of it is private.
    if decorated := decorate(result):
        later = {f"._decorating {path}": text for path, text in effects.seen()[0].items()}
        seen.update({**decorated, **later})
        note_changes("._decorating leaves")
    # What a new closure holds is its own affair. Its lines are judged when it is called.
    seen = {path: text for path, text in seen.items() if "._closure." not in path or path in firm}
    for name, value in call.defaults.items():
        seen.update(describe(f"._default of {name}", value, GLOBAL_ROOM) if is_plain(value) else {})
    return {
        "seen": {**seen, **outward},
        "firm": firm + certain,
        "accident": accident,
        "said": said,
        "doubtful": effects.stopped or call.refitted or accident in ("MemoryError", "RecursionError"),
        "seconds": seconds,
        **spelled,
    }
