apiVersion: 1
version: "1"
description: Accounts for every changed line of a Python project, by undoing the refactorings or by running old and new code side by side.
metric:
  follows: pytest_suite
  accounts: true
  runsCode: true
  readsReference: true
  outputs: [linesInert, linesRefactoring, linesReference, linesCompared, linesDifferent, linesUnaccounted]
