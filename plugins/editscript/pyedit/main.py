"""Applies an edit script to a tree: main ROOT SCRIPT.

A script is written as Python calls with literal arguments. It is parsed, and never run.
"""

from __future__ import annotations

import ast
import gc
import inspect
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

from . import calls, classes, modules, move, rename, text
from .project import Project
from .source import Source, StepError

VERSION = 1
# editscript.ExitMisfit, on the Go side.
EXIT_MISFIT = 3

STEPS: list[Callable[..., None]] = [
    *(rename.rename, rename.merge, rename.replace_word),
    *(move.move, classes.move_into_class, classes.move_out_of_class),
    *(modules.create, modules.move_file, modules.merge_module),
    *(calls.add_parameter, calls.add_argument, calls.rewrite_calls),
    *(text.replace, text.insert, text.delete, text.add_import, text.remove_import, text.defer_import),
]


def run_step(project: Project, statement: ast.stmt) -> None:
    call = statement.value if isinstance(statement, ast.Expr) else None
    steps = {step.__name__: step for step in STEPS}
    if not isinstance(call, ast.Call) or ast.unparse(call.func) not in steps:
        raise StepError(f"it is not a step; valid: {', '.join(sorted(steps))}")
    step = steps[ast.unparse(call.func)]
    signature = inspect.signature(step)
    # An option that is a list is empty unless it is given.
    options: dict[str, object] = {
        name: [] for name, p in signature.parameters.items() if p.kind is p.KEYWORD_ONLY and p.annotation == "list[str]"
    }
    try:
        options.update({str(k.arg): ast.literal_eval(k.value) for k in call.keywords})
        arguments = signature.bind(project, *map(ast.literal_eval, call.args), **options).arguments
    except ValueError:
        raise StepError("its arguments must be literals") from None
    except TypeError as error:
        raise StepError(str(error)) from None
    for name, value in list(arguments.items())[1:]:
        wanted = signature.parameters[name].annotation
        if wanted == "list[str]" and isinstance(value, str):
            arguments[name] = value = [value]
        texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if wanted != ("list[str]" if texts else type(value).__name__):
            raise StepError(f"{name} must be of the type {wanted}")
    step(**arguments)


def run(project: Project, script: bytes) -> None:
    try:
        body = ast.parse(script).body
    except (SyntaxError, ValueError) as error:
        raise StepError(f"it cannot be read: {error}") from None
    if not body or ast.unparse(body[0]) != f"version({VERSION})":
        raise StepError(f"it must begin with version({VERSION}), the only one that this Assay reads")
    for number, statement in enumerate(body[1:], 1):
        try:
            run_step(project, statement)
        except StepError as error:
            name = ast.unparse(statement).partition("(")[0][:40]
            raise StepError(f"step {number} ({name}, line {statement.lineno}): {error}") from None
    if not project.changed() and project.paths == project.original:
        raise StepError("it changes nothing")
    for source in (s for s in project.changed() if s.path.endswith(".py") and not s.parses()):
        if source.path not in project.original or Source("", (project.root / source.path).read_bytes()).parses():
            raise StepError(f"it leaves a syntax error in {source.path}")


def main(root: str, script: str) -> int:
    # The repository's own invalid escapes are not news, and collecting syntax trees doubles the time.
    warnings.simplefilter("ignore")
    gc.disable()
    project = Project(Path(root).resolve())
    try:
        run(project, Path(script).read_bytes())
    except StepError as error:
        print(error, file=sys.stderr)
        return EXIT_MISFIT
    project.save()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
