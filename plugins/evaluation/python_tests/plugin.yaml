apiVersion: 1
version: "2"
description: Runs a task's hidden unittest script, which reads the patched files. Every test in it must pass.
tools:
  # Python 3.14 removed ast.Str and its kin, which published tests use.
  - name: python
    conda: [python=3.12.15]
metric:
  outputs: [testsTotal, testsPassed, failed]
  options:
    source: The text of the script. It runs in an empty folder one level inside the tree, and can import only the standard library.
    name: The script's file name, for tracebacks.
    timeoutSeconds: The limit for the whole script. The default is 60.
