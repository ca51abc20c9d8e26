"""Prints the seconds per sample of Inspect AI on the task of BenchmarkOverhead.

Its local sandbox is an empty folder, so each sample copies the repository in
with cp, which is quicker than Inspect's own Sample.files. It keeps no patch.
"""

import sys
import time

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

repository, samples = sys.argv[1], int(sys.argv[2])
ends = []


@solver
def append_line():
    async def solve(state, generate):
        await sandbox().exec(["cp", "-a", repository + "/.", "."])
        await sandbox().exec(["sh", "-c", "echo line >> README.txt"])
        return state

    return solve


@scorer(metrics=[accuracy()])
def changed():
    async def score(state, target):
        differs = await sandbox().exec(["diff", "-rq", "--no-dereference", repository, "."])
        ends.append(time.monotonic())
        return Score(value=differs.returncode == 1)

    return score


dataset = [Sample(input="i") for _ in range(samples)]
task = Task(dataset=dataset, solver=append_line(), scorer=changed(), sandbox="local")
(log,) = eval(task, model="mockllm/model", max_samples=1, display="none")
assert log.status == "success" and log.results.scores[0].metrics["accuracy"].value == 1
print((ends[-1] - ends[0]) / (samples - 1))
