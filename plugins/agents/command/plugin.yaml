apiVersion: 1
version: "1"
description: Runs the run's command with sh -c in the workspace.
agent:
  takesCommand: true
  model: optional
  setups: [s1, s1_eval, s2_rag_naive, s2_rag_ast]
  command: [sh, -c, --, "${ASSAY_COMMAND}"]
