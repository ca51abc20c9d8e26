apiVersion: 1
version: "1"
description: Runs a task's own check on the patched tree, and passes if it exits with 0.
metric:
  outputs: [exitCode]
  runsCode: true
  options:
    command: A script for sh -e, which runs in the patched tree. The untouched one is at $ASSAY_BASELINE.
    files: Files to put there first, as text by path, such as a hidden test. They replace the patch's.
