apiVersion: 1
version: "1"
description: Runs a project's tests in any language, and reads their JUnit XML. What passed at baseline must still pass.
metric:
  suite: true
  options:
    build: A script for sh -e that must succeed first. It tells code that does not build from tests that fail.
    command: A script for sh -e that runs the tests. It may write a report to $ASSAY_REPORT.
    reports: Patterns for the reports that it writes in the tree instead.
    restore: Patterns for files that the patch may not change, such as tests. They are put back as at baseline.
    selected: True if the command leaves some of the project's tests out.
