apiVersion: 1
version: 1.14.0
description: python-lsp-server, for Python.
tools:
  - name: pylsp
    conda: [python=3.12.15, python-lsp-server=1.14.0]
lsp:
  # Isolated, so that no file of the workspace stands in for one of its modules.
  command: ["${ASSAY_TOOL_PYLSP}/bin/python", -I, -m, pylsp]
  languages: {.py: python, .pyi: python}
  ignore: [.ropeproject]
