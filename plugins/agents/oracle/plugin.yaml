apiVersion: 1
version: "1"
description: Applies the task's reference solution. It shows that a task can be solved and judged.
agent:
  noEnvironment: true
  seesSolution: true
  command: [git, apply, --verbose, --whitespace=nowarn, "${ASSAY_SOLUTION_FILE}"]
