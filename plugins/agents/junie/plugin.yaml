apiVersion: 1
version: "1"
description: JetBrains' Junie CLI, from your own copy in ASSAY_JUNIE_DIR. Written from its documentation, and untried.
tools:
  # The unpacked release: the folder that holds bin/junie.
  - name: junie
    path: ${ASSAY_JUNIE_DIR}
agent:
  untried: true
  model: required
  wires: [chat]
  setups: [s1]
  ignore: [.junie]
