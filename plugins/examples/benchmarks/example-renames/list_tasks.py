#!/usr/bin/env python
"""Answers the operation "tasks": one request on stdin, one answer on stdout."""

import csv
import json
import sys
from pathlib import Path


def task(row: dict[str, str]) -> dict[str, object]:
    return {
        "key": f"textkit/{row['new'].strip('_')}",
        "repository": "textkit",
        "instruction": f"In {row['file']}, rename the function {row['old']} to {row['new']}, and update its callers.",
        "facets": {"type": "Rename Method"},
        # A patch in this folder, for the agent oracle. It may be empty.
        "solution": row["solution"],
        "options": {
            "pyrefactor": {"type": "Rename Method", "file": row["file"], "target": row["old"], "newName": row["new"]},
        },
    }


def main() -> None:
    request = json.load(sys.stdin)
    # utf-8-sig also reads a file that a spreadsheet saved.
    with Path(request["pluginDir"], "renames.csv").open(encoding="utf-8-sig", newline="") as rows:
        tasks = [task(row) for row in csv.DictReader(rows) if any(row.values())]
    json.dump({"protocol": 1, "taskSet": {"tasks": tasks}}, sys.stdout)


if __name__ == "__main__":
    main()
