apiVersion: 1
version: "2"
description: Runs a project's tests in any language, and reads their JUnit XML. What passed at baseline must still pass, in its form at baseline.
metric:
  suite: true
  plans: true
  probes: [source, runner]
  outputs: [failures, restored, followed, scope, scopeFiles]
  options:
    build: A script for sh -e that must succeed first. It tells code that does not build from tests that fail.
    command: A script for sh -e that runs the tests. It may write a report to $ASSAY_REPORT.
    reports: Patterns for the reports that it writes in the tree instead.
    restore: >-
      Patterns for more files that belong to the tests. One that the patch deletes is put back. A pattern that starts
      with "!" names source instead.
    selected: True if the command leaves some of the project's tests out.
    select: >-
      Runs only the tests that reach the changed code. It has files, exclude and always (patterns for test files),
      command (a script that gets the chosen files as "$@"), folders (true to get their folders), maxTests and slow.
    rerun: A script for sh -e that runs only some tests again. It gets their ids, each class::name, as "$@".
