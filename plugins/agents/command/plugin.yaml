apiVersion: 1
version: "1"
description: Runs the run's command with sh -c in the workspace.
agent:
  takesCommand: true
  model: optional
  command: [sh, -c, --, "${ASSAY_COMMAND}"]
