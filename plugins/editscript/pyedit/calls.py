"""Steps on a function's parameters and its calls."""

from __future__ import annotations

import ast
import re

from . import references
from .project import Project, matches
from .source import FUNCTIONS, Edit, Located, Source, StepError, spliced
from .text import add_import


def add_parameter(project: Project, target: str, parameter: str) -> None:
    """Adds a last parameter, which is before **kwargs."""
    home, name = project.locate(target)
    edits = []
    for function in home.find(name):
        if not isinstance(function, FUNCTIONS):
            raise StepError(f"{name} is not a function")
        a = function.args
        items = [*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg]
        if re.split(r"\W", parameter)[0] in (item.arg for item in items if item):
            raise StepError(f"{name} has that parameter already")
        start = home.text.index("(", home.start(function))
        stars = home.text.rindex("**", start, home.start(a.kwarg)) if a.kwarg else None
        edits.append(appended(home, start, [*items, *a.defaults, *a.kw_defaults], parameter, stars))
    home.edit(*edits)


def appended(source: Source, opening: int, items: list[Located | None], text: str, before: int | None) -> Edit:
    """The edit that adds an item to a list in parentheses, on a line of its own if the last one has that."""
    present = [item for item in items if item]
    if not present:
        return Edit(opening + 1, opening + 1, text)
    last = max(present, key=source.end)
    start = max(map(source.start, [item for item in present if isinstance(item, ast.arg)] or present))
    own_line = not source.text[source.line_start(start) : start].strip(" \t*")
    gap = "\n" + source.indentation(start) if own_line else " "
    if before is not None:
        return Edit(before, before, f"{text},{gap}")
    # An item's span leaves out the parentheses around it, so those that are open at its end are passed.
    end = source.end(last)
    for _ in range(depth(source, opening, sorted(present, key=source.start))):
        end = source.text.index(")", end) + 1
    comma = re.compile(r",[ \t]*(#.*)?(?=\n)").match(source.text, end)
    return Edit(comma.end(), comma.end(), f"{gap}{text},") if comma and own_line else Edit(end, end, f",{gap}{text}")


def depth(source: Source, opening: int, items: list[Located]) -> int:
    between, offset = "", opening + 1
    for item in items:
        between, offset = between + source.text[offset : source.start(item)], max(offset, source.end(item))
    between = re.sub(r"#.*", "", between)
    return between.count("(") - between.count(")")


def calls(project: Project, target: str, only: list[str], skip: list[str]) -> list[tuple[Source, list[ast.Call]]]:
    home, name = project.locate(target)
    home.find(name)
    result = []
    for source, found in references.find(project, home, name):
        parents = [(r.node, source.scopes.parents[r.node]) for r in found if isinstance(r.node, ast.expr)]
        called = [parent for node, parent in parents if isinstance(parent, ast.Call) and parent.func is node]
        if called and matches(source.path, only or ["*"]) and not matches(source.path, skip):
            result.append((source, called))
    for pattern in only or ["*"]:
        if not any(matches(source.path, [pattern]) for source, _ in result):
            raise StepError(f"no call of {name} is in {pattern}")
    return result


def opening(source: Source, call: ast.Call) -> int:
    return source.text.index("(", source.end(call.func))


def add_argument(project: Project, target: str, argument: str, *, only: list[str], skip: list[str]) -> None:
    """Adds a last argument to each call."""
    for source, found in calls(project, target, only, skip):
        edits = []
        for call in found:
            start = opening(source, call)
            if call.args and source.start(call.args[0]) == start:
                # A generator that is the only argument shares the call's parentheses.
                edits += [Edit(start, start, "("), Edit(source.end(call), source.end(call), f", {argument})")]
            else:
                edits.append(appended(source, start, [*call.args, *call.keywords], argument, None))
        source.edit(*edits)


def rewrite_calls(
    project: Project, target: str, to: str, *, imports: str = "", only: list[str], skip: list[str]
) -> None:
    """Rewrites each call by a template: $callee, $args, one argument as $0, or those from it on as $0..."""
    for source, found in calls(project, target, only, skip):
        source.edit(Edit(0, len(source.text), rewritten(source, found, to, 0, len(source.text))))
        if imports:
            add_import(project, [source.path], imports)


def rewritten(source: Source, found: list[ast.Call], template: str, start: int, end: int) -> str:
    """The text of a span, with the calls in it rewritten. One call may be an argument of another."""
    inside = [c for c in found if start <= source.start(c) and source.end(c) <= end]
    edits = []
    for call in (c for c in inside if not set(inside) & set(source.scopes.ancestors(c))):
        items: list[Located] = sorted([*call.args, *call.keywords], key=source.start)
        spans = {"callee": (source.start(call), opening(source, call))}
        spans["args"] = (opening(source, call) + 1, source.end(call) - 1)
        texts = {key: rewritten(source, found, template, *span) for key, span in spans.items()}
        each = [rewritten(source, found, template, source.start(item), source.end(item)) for item in items]
        texts.update({str(n): text for n, text in enumerate(each)})
        texts.update({f"{n}...": ", ".join(each[n:]) for n in range(len(each) + 1)})
        parts = re.split(r"\$(callee|args|\d+\.\.\.|\d+)", template)
        if missing := [key for key in parts[1::2] if key not in texts]:
            raise StepError(f"the call at {source.path}:{call.lineno} has no ${missing[0]}")
        parts[1::2] = [texts[key] for key in parts[1::2]]
        edits.append(Edit(source.start(call) - start, source.end(call) - start, "".join(parts)))
    return spliced(source.text[start:end], edits)
