"""Explores or replays, in the project's tests or with its modules merely imported."""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
import traceback
from typing import Any

from .explore import Explorer
from .hook import Hook
from .observe import imported
from .plan import Plan
from .replay import Replayer
from .trial import Trials


def run_script(job: Any, script: str) -> None:
    job.enter()
    ended = subprocess.run([sys.executable, "-"], input=script.encode(), stdout=subprocess.PIPE)
    # Python also exits with 1 if the script fails before its call.
    _, printed, got = (b"\n" + ended.stdout).rpartition(b"\ngot ")
    if printed:
        job.emit(event="exit", code=ended.returncode, message=got[:200].decode(errors="replace"))
    job.emit(event="finished")


def main(job: Any) -> None:
    task, hook, emit, leave = job.fields["guest"], Hook(), job.emit, os._exit
    if task["script"]:
        return run_script(job, task["script"])
    plan = Plan(task, hook)
    trials = Trials(hook, bool(plan.fields))
    entries = [entry.fields for entry in hook.entries]
    emit(event="plan", entries=entries, goals=plan.goals, fields=plan.fields, points=plan.points.texts)
    # Where pytest is missing this fails, but the plan is known, and calls can still be made up.
    suite = None if task["imports"] else importlib.import_module(f"..{job.fields['suite']}", __package__)
    hook.install()
    worker = (Replayer if task["calls"] else Explorer)(task, plan, trials, emit)

    def follow(**record: Any) -> None:
        emit(**record)
        if record["event"] == "start":
            hook.start_test(record["id"])
        elif record["event"] == "test" and worker.is_done():
            emit(event="finished")
            leave(0)

    if suite:
        job.emit, hook.listener = follow, worker.recorded
        suite.main(job)
        return
    job.enter()
    exec(job.fields["setup"], {})
    for entry in hook.entries:
        if entry.key in task["imports"] and entry.key not in job.skip:
            emit(event="start", id=entry.key)
            try:
                worker.generated(imported(entry, plan.statements.get(entry.key, [])))
            except BaseException:
                traceback.print_exc(limit=-1)
            emit(event="test", id=entry.key, outcome="passed")
    emit(event="finished")
