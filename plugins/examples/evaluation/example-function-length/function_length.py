#!/usr/bin/env python
"""Answers the operation "evaluate". Logs go to stderr, since stdout is for the answer."""

import ast
import json
import sys
from pathlib import Path
from typing import Any


def lengths(path: Path) -> dict[str, int]:
    """Gives the lines of the longest function of each name."""
    found: dict[str, int] = {}
    if path.is_file():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                found[node.name] = max(found.get(node.name, 0), (node.end_lineno or node.lineno) - node.lineno + 1)
    return found


def judge(request: dict[str, Any]) -> dict[str, Any]:
    limit = request["options"].get("maxLines", 40)
    too_long: dict[str, int] = {}
    # At baseline there are no changes, and the metric must answer that too.
    for path in (change["path"] for change in request["changes"] if change["path"].endswith(".py")):
        print("reading", path, file=sys.stderr)
        try:
            before, after = lengths(Path(request["baseline"], path)), lengths(Path(request["workspace"], path))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            # A bad patch is a failed verdict. An exception would make the trial an error.
            return {"passed": False, "reason": "syntax_error", "message": f"{path} does not parse: {error}"}
        too_long |= {f"{path}:{name}": n for name, n in after.items() if n > max(limit, before.get(name, 0))}
    return {
        "passed": not too_long,
        "reason": "function_too_long" if too_long else "",
        "message": f"Functions that grew past {limit} lines: {', '.join(too_long) or 'none'}.",
        "outputs": {"tooLong": too_long},
    }


if __name__ == "__main__":
    json.dump({"protocol": 1, "verdict": judge(json.load(sys.stdin))}, sys.stdout)
